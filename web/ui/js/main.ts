// Starts the engine and opens the store, then loads the page. This script is kept small, so that all three overlap.
import { type EngineWorker, startWorker } from '../../worker/js/client.ts';
import { messageOf } from '../../worker/js/messages.ts';
import { Shelf } from './store/shelf.ts';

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
  const startEngine = startEarly();
  const shelf = Shelf.start(/[#&](link|lesson)=/.test(location.hash));
  const { openPage } = await import('./page.ts');
  await openPage(startEngine, shelf);
  splash?.remove();
} catch (error) {
  splash?.replaceChildren(`planlab could not start: ${messageOf(error)}`);
}
