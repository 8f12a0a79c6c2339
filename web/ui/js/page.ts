// Mounts the page, and hands it its JavaScript parts.
import init, { start } from 'planlab-ui';
import wasmUrl from 'planlab-ui/wasm';
import { preloadLater, type startWorker, takeExport } from '../../worker/js/client.ts';
import { saveAs } from './download.ts';
import { type EditorEvents, SqlEditor } from './editor.ts';
import { chosenFiles, droppedFiles } from './files.ts';
import { renderSql, sqlName } from './language.ts';
import { keepOffline, type OfflineState } from './offline.ts';
import { fontFaces, savePng } from './pictures.ts';
import { LessonShelf } from './store/lessons.ts';
import type { Shelf } from './store/shelf.ts';
import { recall, remember } from './store/site.ts';
import { followTheme, holdLightTheme, toggleTheme } from './theme.ts';

/** Today's times go without their date. */
function formatTime(milliseconds: number): string {
  const time = new Date(milliseconds);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString(undefined, { dateStyle: isToday ? undefined : 'medium', timeStyle: 'short' });
}

function saveExport(name: string): void {
  const file = takeExport();
  if (file) saveAs(file, name);
}

export async function openPage(startEngine: typeof startWorker, shelf: Promise<Shelf>): Promise<void> {
  followTheme();
  await init({ module_or_path: wasmUrl });
  start({
    startWorker: startEngine,
    shelf: await shelf,
    createEditor: (
      onRun: EditorEvents['onRun'],
      onEdit: EditorEvents['onEdit'],
      onPoint: EditorEvents['onPoint'],
      onChange: EditorEvents['onChange'],
    ) => new SqlEditor({ onRun, onEdit, onPoint, onChange }),
    renderSql,
    sqlName,
    chosenFiles,
    droppedFiles,
    takeExport,
    saveExport,
    toggleTheme,
    holdLightTheme,
    formatTime,
    saveText: (name: string, text: string) => saveAs(new Blob([text]), name),
    savePng,
    fontFaces,
    recall: (name: string) => recall('localStorage', name),
    remember: (name: string, value: string | undefined) => remember('localStorage', name, value),
    keepOffline: (onState: (state: OfflineState) => void) => {
      preloadLater();
      keepOffline(onState);
    },
    lessons: new LessonShelf(),
  });
}
