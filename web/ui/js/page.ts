// Mounts the page, and hands it its JavaScript parts.
import init, { start } from 'planlab-ui';
import wasmUrl from 'planlab-ui/wasm';
import type { startWorker } from '../../worker/js/client.ts';
import { type EditorEvents, SqlEditor } from './editor.ts';
import { chosenFiles, droppedFiles } from './files.ts';
import { renderSql, sqlName } from './language.ts';
import { followTheme, toggleTheme } from './theme.ts';

export async function openPage(startEngine: typeof startWorker): Promise<void> {
  followTheme();
  await init({ module_or_path: wasmUrl });
  start({
    startWorker: startEngine,
    createEditor: (
      onRun: EditorEvents['onRun'],
      onEdit: EditorEvents['onEdit'],
      onPoint: EditorEvents['onPoint'],
    ) => new SqlEditor({ onRun, onEdit, onPoint }),
    renderSql,
    sqlName,
    chosenFiles,
    droppedFiles,
    toggleTheme,
  });
}
