// The page's end of the service worker: has the site kept, looks for updates, and says where that stands.
import { type Question, SERVICE_WORKER, type Standing } from '../../offline/contract.ts';
import { VERSION_TAG, versionName } from '../../offline/contract.ts';

export type OfflineState = 'keeping' | Standing;

const UPDATE_INTERVAL_MS = 30 * 60_000;
const ROOT = new URL('.', location.href);
const SCRIPT = new URL(SERVICE_WORKER, ROOT).href;

/** Stops the service worker from deleting this version until the page is gone. */
function holdVersion(version: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const hold = (): Promise<never> => new Promise(() => resolve());
    navigator.locks.request(versionName(ROOT, version), { mode: 'shared' }, hold).catch(reject);
  });
}

/** Not that of a site in a folder above this one. */
async function ownRegistration(): Promise<ServiceWorkerRegistration | undefined> {
  const registration = await navigator.serviceWorker.getRegistration(ROOT);
  return registration?.scope === ROOT.href ? registration : undefined;
}

function ask(worker: ServiceWorker, version: string): Promise<Standing> {
  const resources = performance.getEntriesByType('resource') as PerformanceResourceTiming[];
  const fetched = resources.filter(({ workerStart }) => workerStart === 0).map(({ name }) => name);
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ version, fetched } satisfies Question, [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }: MessageEvent<Standing>) => {
      port1.close();
      resolve(data);
    };
  });
}

class Keeper {
  private registration: ServiceWorkerRegistration | undefined;
  private standing: Standing | undefined;
  private checksUnderWay = 0;
  private latestRefresh = 0;

  constructor(
    private readonly version: string,
    private readonly report: (state: OfflineState) => void,
  ) {}

  /** Installs the server's version, unless it is the one that is kept. */
  async check(): Promise<void> {
    this.checksUnderWay++;
    // A hanging network holds up the check, but must not hold up the news that the site is kept.
    void this.refresh();
    try {
      this.registration = await navigator.serviceWorker.register(SCRIPT, { updateViaCache: 'none' });
      if (!this.registration.installing) await this.registration.update();
    } catch {
      // There is no network, or the browser refuses. The state shows whether that matters.
    }
    this.checksUnderWay--;
    await this.refresh();
  }

  private async refresh(): Promise<void> {
    const turn = ++this.latestRefresh;
    const state = await this.findState().catch((): OfflineState => 'unavailable');
    if (turn === this.latestRefresh) this.report(state);
  }

  private async findState(): Promise<OfflineState> {
    // While a nested site first installs, Chromium finds only the outer site's registration.
    const registration = (await ownRegistration()) ?? this.registration;
    if (registration) this.watch(registration);
    const { active, installing, waiting } = registration ?? {};
    const isArriving = [installing, waiting].some((worker) => worker && worker.state !== 'redundant');
    const isBusy = isArriving || this.checksUnderWay > 0;
    // Chromium swaps workers only once the old one is idle, and a question at that moment can stall the swap.
    const mustWait = waiting || (isArriving && this.standing);
    if (!mustWait)
      this.standing = active?.scriptURL === SCRIPT ? await ask(active, this.version) : 'unavailable';
    const standing = this.standing ?? 'unavailable';
    return standing === 'unavailable' && isBusy ? 'keeping' : standing;
  }

  /** Another tab can begin an update too. */
  private watch(registration: ServiceWorkerRegistration): void {
    const refresh = (): void => void this.refresh();
    registration.onupdatefound = refresh;
    for (const worker of [registration.installing, registration.waiting, registration.active]) {
      if (worker) worker.onstatechange = refresh;
    }
  }
}

async function start(report: (state: OfflineState) => void): Promise<void> {
  const version = document.querySelector<HTMLMetaElement>(`meta[name="${VERSION_TAG}"]`)?.content;
  if (!version || !navigator.serviceWorker) return report('unavailable');
  report('keeping');
  await holdVersion(version);
  const keeper = new Keeper(version, report);
  const check = (): void => {
    if (!document.hidden) void keeper.check();
  };
  addEventListener('online', check);
  document.addEventListener('visibilitychange', check);
  setInterval(check, UPDATE_INTERVAL_MS);
  await keeper.check();
}

/** Call it once, when the downloads can no longer slow the start. `onState` hears of each change. */
export function keepOffline(onState: (state: OfflineState) => void): void {
  const { dataset } = document.documentElement;
  const report = (state: OfflineState): void => {
    if (dataset.offline === state) return;
    dataset.offline = state;
    onState(state);
  };
  // Where storage is blocked, even looking at `navigator.serviceWorker` can throw.
  start(report).catch(() => report('unavailable'));
}
