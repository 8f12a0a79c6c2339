// Starts the engine and the page side by side, and hands the page its JavaScript parts.
import init, { start } from 'planlab-ui';
import wasmUrl from 'planlab-ui/wasm';
import { type EngineWorker, startWorker } from '../../worker/js/client.ts';
import { messageOf } from '../../worker/js/messages.ts';
import { type EditorEvents, SqlEditor } from './editor.ts';
import { renderSql } from './language.ts';
import { followTheme, toggleTheme } from './theme.ts';

type Listener = (eventJson: string) => void;

/** Starts a worker now, and returns a starter whose first call takes that one over. */
function startEarly(): (listener: Listener) => EngineWorker {
  const missed: string[] = [];
  let forward: Listener = (eventJson) => missed.push(eventJson);
  let early: EngineWorker | undefined = startWorker((eventJson) => forward(eventJson));
  return (listener) => {
    if (!early) return startWorker(listener);
    const worker = early;
    early = undefined;
    forward = listener;
    queueMicrotask(() => missed.forEach((eventJson) => listener(eventJson)));
    return worker;
  };
}

const splash = document.getElementById('splash');
try {
  const host = {
    startWorker: startEarly(),
    createEditor: (
      onRun: EditorEvents['onRun'],
      onEdit: EditorEvents['onEdit'],
      onPoint: EditorEvents['onPoint'],
    ) => new SqlEditor({ onRun, onEdit, onPoint }),
    renderSql,
    toggleTheme,
  };
  followTheme();
  await init({ module_or_path: wasmUrl });
  start(host);
  splash?.remove();
} catch (error) {
  splash?.replaceChildren(`planlab could not start: ${messageOf(error)}`);
}
