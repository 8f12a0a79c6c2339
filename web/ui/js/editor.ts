// The SQL editor: CodeMirror behind the few methods that the page calls.
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, isolateHistory } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { Compartment, EditorSelection, EditorState, type Extension } from '@codemirror/state';
import { StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers } from '@codemirror/view';
import { placeholder, tooltips, type ViewUpdate } from '@codemirror/view';
import { sqlLanguage, type Table, tableCompletion } from './language.ts';
import { type Moment, type Range, Revision, type Sheet } from './revision.ts';

export interface EditorEvents {
  onRun: () => void;
  /** The user entered the editor or typed in it. */
  onEdit: () => void;
  /** The pointer or the cursor is at this position, or has left the text. */
  onPoint: (position: number | undefined) => void;
  onChange: (text: string) => void;
}

/** Each tab has its own cursor, and its own changes to undo. */
interface Tab extends Sheet {
  state: EditorState;
}

/** In characters. */
const LONG_SELECTION = 2000;

const setMark = StateEffect.define<Range | undefined>();
const pointedAt = Decoration.mark({ class: 'sql-pointed' });

const markField = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, transaction) {
    const effect = transaction.effects.findLast((effect) => effect.is(setMark));
    if (!effect) return marks.map(transaction.changes);
    const range = effect.value;
    return range && range.from < range.to
      ? Decoration.set(pointedAt.range(range.from, range.to))
      : Decoration.none;
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** The position under the pointer, unless that is past the end of a line. */
function positionUnder(event: MouseEvent, view: EditorView): number | undefined {
  const position = view.posAtCoords(event);
  const place = position === null ? null : view.coordsAtPos(position);
  const onText = place !== null && Math.abs(place.left - event.x) <= view.defaultCharacterWidth;
  return onText && position !== null ? position : undefined;
}

/** Chromium takes minutes to delete thousands of coloured words, so it is not left to. */
function typeOverLongSelection(event: InputEvent, view: EditorView): boolean {
  const { from, to } = view.state.selection.main;
  if (event.inputType !== 'insertText' || event.data === null || to - from < LONG_SELECTION) return false;
  view.dispatch(view.state.replaceSelection(event.data), { userEvent: 'input.type', scrollIntoView: true });
  return true;
}

function keys(onRun: () => void): Extension {
  const run = (view: EditorView): boolean => {
    closeCompletion(view);
    onRun();
    return true;
  };
  const leave = (view: EditorView): boolean => {
    view.contentDOM.blur();
    return true;
  };
  return keymap.of([
    { key: 'Ctrl-Enter', run },
    { key: 'Meta-Enter', run },
    { key: 'Tab', run: acceptCompletion },
    { key: 'Escape', run: leave },
    ...closeBracketsKeymap,
    ...defaultKeymap,
    ...historyKeymap,
  ]);
}

export class SqlEditor {
  private readonly view: EditorView;
  private readonly completion = new Compartment();
  private readonly extensions: Extension;
  private tables: Extension = [];
  private readonly tabs = new Map<number, Tab>();
  private tab: Tab;

  constructor(events: EditorEvents) {
    this.extensions = [
      keys(events.onRun),
      history(),
      lineNumbers(),
      bracketMatching(),
      closeBrackets(),
      autocompletion({ icons: false }),
      tooltips({ position: 'fixed' }),
      placeholder('Write a query, or pick one from Examples'),
      sqlLanguage,
      markField,
      this.completion.of([]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': 'SQL', tabindex: '0' }),
      EditorView.updateListener.of((update) => this.updated(update, events)),
      // Completions that are still being looked up would open over whatever was clicked next.
      EditorView.domEventObservers({ blur: (_, view) => void closeCompletion(view) }),
      EditorView.domEventHandlers({ beforeinput: typeOverLongSelection }),
      // A dropped file becomes a table, and must not be pasted in as text too.
      EditorView.domEventHandlers({ drop: (event) => event.dataTransfer?.types.includes('Files') }),
      EditorView.domEventObservers({
        click: () => events.onEdit(),
        mousemove: (event, view) => events.onPoint(positionUnder(event, view)),
        mouseleave: () => events.onPoint(undefined),
        blur: () => events.onPoint(undefined),
      }),
    ];
    this.tab = this.newTab('');
    this.view = new EditorView({ state: this.tab.state });
  }

  /** Shows a query tab, which begins with `text` if it was not shown before. */
  showTab(id: number, text: string): void {
    Object.assign(this.tab, { state: this.view.state, isShown: false });
    this.tab = this.tabs.get(id) ?? this.newTab(text);
    this.tab.isShown = true;
    this.tabs.set(id, this.tab);
    this.view.setState(this.tab.state);
    this.view.dispatch({ effects: this.completion.reconfigure(this.tables), scrollIntoView: true });
  }

  forgetTab(id: number): void {
    this.tabs.delete(id);
  }

  get dom(): HTMLElement {
    return this.view.dom;
  }

  focus(): void {
    this.view.focus();
    this.view.dispatch({ scrollIntoView: true });
  }

  scrollToStart(): void {
    this.view.dispatch({ effects: EditorView.scrollIntoView(0, { y: 'center' }) });
  }

  revision(): Revision {
    return new Revision(this.view.state.doc.toString(), this.tab);
  }

  /** Replaces the whole text, in a way that Undo takes back. */
  setText(text: string): void {
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert: text },
      selection: { anchor: 0 },
      annotations: isolateHistory.of('full'),
      scrollIntoView: true,
    });
  }

  /** Replaces a range of a revision, if it is still there, and tells whether it was. */
  replace(revision: Revision, from: number, to: number, insert: string): boolean {
    const range = revision.locate(from, to);
    if (range) this.view.dispatch({ changes: { ...range, insert }, annotations: isolateHistory.of('full') });
    return range !== undefined;
  }

  setTables(tablesJson: string): void {
    this.tables = tableCompletion(JSON.parse(tablesJson) as Table[]);
    this.view.dispatch({ effects: this.completion.reconfigure(this.tables) });
  }

  mark(revision: Revision, from: number, to: number, reveal: boolean): void {
    const range = revision.locate(from, to);
    // The range runs backwards, because of one that is too long it is the head that is shown.
    const backwards = reveal && range && EditorSelection.range(range.to, range.from);
    const scroll = backwards ? [EditorView.scrollIntoView(backwards, { yMargin: 1 })] : [];
    this.view.dispatch({ effects: [setMark.of(range), ...scroll] });
  }

  clearMark(): void {
    this.view.dispatch({ effects: setMark.of(undefined) });
  }

  underline(revision: Revision, from: number, to: number, message: string): void {
    const range = revision.locate(from, to);
    if (!range) return;
    this.view.dispatch(setDiagnostics(this.view.state, [{ ...range, severity: 'error', message }]), {
      effects: EditorView.scrollIntoView(range.from),
    });
  }

  clearUnderline(): void {
    this.view.dispatch(setDiagnostics(this.view.state, []));
  }

  private newTab(doc: string): Tab {
    return { state: EditorState.create({ doc, extensions: this.extensions }), now: {}, isShown: true };
  }

  private updated(update: ViewUpdate, events: EditorEvents): void {
    if (update.docChanged) {
      const moment: Moment = {};
      this.tab.now.next = { changes: update.changes.desc, moment };
      this.tab.now = moment;
      events.onChange(update.state.doc.toString());
    }
    const by = (kind: string): boolean =>
      update.transactions.some((transaction) => transaction.isUserEvent(kind));
    if (by('input') || by('delete')) {
      events.onEdit();
      events.onPoint(undefined);
    } else if (by('select')) {
      const cursor = update.state.selection.main;
      events.onPoint(cursor.empty ? cursor.head : undefined);
    }
  }
}
