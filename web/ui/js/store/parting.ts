// The text that a page had not yet written when it was reloaded. IndexedDB takes nothing from a page that is ending.
import { type Head, isRecord, isSections, type Sections } from './format.ts';
import { recall, remember } from './site.ts';

export interface PartingNote {
  /** How the revisions that the page wrote begin. */
  writer: string;
  /** The last revision that it knew. */
  basis: string | undefined;
  sections: Sections;
}

export function leaveNote(note: PartingNote | undefined): void {
  remember('sessionStorage', 'unwritten', note && JSON.stringify(note));
}

export function findNote(): PartingNote | undefined {
  try {
    const note: unknown = JSON.parse(recall('sessionStorage', 'unwritten') ?? 'null');
    const isNote = isRecord(note) && typeof note.writer === 'string' && isSections(note.sections);
    return isNote ? (note as unknown as PartingNote) : undefined;
  } catch {
    return undefined;
  }
}

/** Whether no other page has written since. */
export function continues({ writer, basis }: PartingNote, { revision }: Head): boolean {
  return revision === basis || revision.startsWith(writer);
}
