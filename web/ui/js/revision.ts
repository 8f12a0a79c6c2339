// The engine's ranges refer to the text as it was submitted. A revision maps them to the text of now.
import { type ChangeDesc, ChangeSet, MapMode } from '@codemirror/state';

/** A point in the editor's history, linked to the edit that came next. */
export interface Moment {
  next?: { changes: ChangeDesc; moment: Moment };
}

/** The text of one query tab. */
export interface Sheet {
  now: Moment;
  isShown: boolean;
}

export interface Range {
  from: number;
  to: number;
}

export class Revision {
  readonly text: string;
  private readonly sheet: Sheet;
  private moment: Moment;
  private changes: ChangeDesc;

  constructor(text: string, sheet: Sheet) {
    this.text = text;
    this.sheet = sheet;
    this.moment = sheet.now;
    this.changes = ChangeSet.empty(text.length).desc;
  }

  /** Where a range of this revision is now, unless it was deleted or typed over, or is in another tab. */
  locate(from: number, to: number): Range | undefined {
    if (!this.sheet.isShown) return undefined;
    const changes = this.changesSince();
    const start = Math.min(from, this.text.length);
    const end = Math.min(to, this.text.length);
    const range = { from: changes.mapPos(start, 1), to: changes.mapPos(end, start === end ? 1 : -1) };
    let overwritten = false;
    changes.iterChangedRanges(
      (first, last) => (overwritten ||= first < last && first <= start && last >= end),
    );
    return overwritten || range.from > range.to ? undefined : range;
  }

  /** Where a position of now was in this revision, unless it is in newer text. */
  origin(position: number): number | undefined {
    if (!this.sheet.isShown) return undefined;
    return this.changesSince().invertedDesc.mapPos(position, 1, MapMode.TrackDel) ?? undefined;
  }

  private changesSince(): ChangeDesc {
    while (this.moment.next) {
      this.changes = this.changes.composeDesc(this.moment.next.changes);
      this.moment = this.moment.next.moment;
    }
    return this.changes;
  }
}
