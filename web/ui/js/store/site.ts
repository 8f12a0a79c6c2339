// Small notes that must be written at once. Two sites under one origin keep theirs apart by their paths.

export const SITE = `planlab:${new URL('.', location.href).pathname}`;

type Area = 'localStorage' | 'sessionStorage';

export function recall(area: Area, name: string): string | undefined {
  try {
    return window[area].getItem(`${SITE} ${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(area: Area, name: string, value: string | undefined): void {
  try {
    if (value === undefined) window[area].removeItem(`${SITE} ${name}`);
    else window[area].setItem(`${SITE} ${name}`, value);
  } catch {
    // Storage is blocked or full, which saving the workspace reports.
  }
}
