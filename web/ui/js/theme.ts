// The colour theme follows the system until the user picks one, which is then remembered.

const KEY = 'planlab.theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
let chosen: string | null = null;
let isHeldLight = false;

function apply(): void {
  const own = chosen ?? (systemIsDark.matches ? 'dark' : 'light');
  document.documentElement.dataset.theme = isHeldLight ? 'light' : own;
}

/** A projector washes a dark page out. */
export function holdLightTheme(holds: boolean): void {
  isHeldLight = holds;
  apply();
}

export function followTheme(): void {
  try {
    chosen = localStorage.getItem(KEY);
  } catch {
    // Storage is blocked, so nothing was remembered.
  }
  systemIsDark.addEventListener('change', apply);
  apply();
}

export function toggleTheme(): void {
  chosen = document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
  apply();
  try {
    localStorage.setItem(KEY, chosen);
  } catch {
    // Storage is blocked, so the choice lasts for this visit only.
  }
}
