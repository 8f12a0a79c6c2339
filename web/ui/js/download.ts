// Hands a file to the browser, to save.

/** A browser may ask where to put the file before it reads it. */
const DOWNLOAD_WITHIN_MS = 60_000;

export function saveAs(file: Blob, name: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(file);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_WITHIN_MS);
}
