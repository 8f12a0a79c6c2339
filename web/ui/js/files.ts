// Lists the files of a drop or of a chosen folder, each with its path.

export interface PickedFile {
  /** From the dropped folder down, as in `sales/year=2024/part-0.parquet`. */
  path: string;
  file: File;
}

/** More than this is a slip, such as a home folder. */
const MOST_FILES = 20_000;

function checkCount(count: number): void {
  if (count > MOST_FILES) throw new Error(`it holds more than ${MOST_FILES.toLocaleString('en')} files`);
}

function isFolder(entry: FileSystemEntry): entry is FileSystemDirectoryEntry {
  return entry.isDirectory;
}

/** A reader gives a batch at a time, and an empty one at the end. */
async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return entries;
    entries.push(...batch);
    checkCount(entries.length);
  }
}

async function walk(folder: FileSystemDirectoryEntry, path: string, found: PickedFile[]): Promise<void> {
  const entries = await entriesOf(folder);
  const pick = async (entry: FileSystemEntry): Promise<PickedFile> => ({
    path: `${path}/${entry.name}`,
    file: await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
  });
  found.push(...(await Promise.all(entries.filter((entry) => !isFolder(entry)).map(pick))));
  checkCount(found.length);
  for (const inner of entries.filter(isFolder)) await walk(inner, `${path}/${inner.name}`, found);
}

/** Fails as a whole if a part cannot be listed, since a table must not lack rows unnoticed. */
export async function droppedFiles(data: DataTransfer): Promise<PickedFile[]> {
  // The items are gone after the first wait.
  const items = [...data.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const found: PickedFile[] = [];
  for (const { entry, file } of items) {
    if (entry && isFolder(entry)) await walk(entry, entry.name, found);
    else if (file) found.push({ path: file.name, file });
  }
  return found;
}

export function chosenFiles(input: HTMLInputElement): Promise<PickedFile[]> {
  const files = [...(input.files ?? [])];
  // Otherwise the same file could not be chosen twice.
  input.value = '';
  return new Promise((resolve) => {
    checkCount(files.length);
    resolve(files.map((file) => ({ path: file.webkitRelativePath || file.name, file })));
  });
}
