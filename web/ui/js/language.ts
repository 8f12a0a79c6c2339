// planlab's SQL for CodeMirror: its words, its colours and its completions.
import type { Completion, CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import { ifNotIn } from '@codemirror/autocomplete';
import { keywordCompletionSource, schemaCompletionSource, SQLDialect } from '@codemirror/lang-sql';
import { syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { highlightCode, tagHighlighter, tags } from '@lezer/highlight';

import { FUNCTION_NAMES } from './function-names.ts';

/** The part of the protocol's `TableInfo` that completion needs. */
export interface Table {
  name: string;
  columns: { name: string; type_name: string }[];
}

const KEYWORDS =
  'add all alter analyze and any as asc between by cascade case cast check column constraint create cross ' +
  'cube default delete desc describe distinct drop else end escape except exclude exists explain ' +
  'false fetch filter first following foreign from full group having if ilike in index inner insert ' +
  'intersect interval into is join key last lateral left like limit natural not null nulls offset on ' +
  'or order outer over partition preceding primary qualify range recursive references reset right ' +
  'rollup rows select set sets show table tables then true unbounded union unique update using values ' +
  'view when where window with within';

/** They are coloured and completed, and are names anywhere but in their statements. */
const STATEMENT_WORDS =
  'aggregate deallocate dimensions display execute localsort measures prepare raw reflection reflections refresh';

function isKeyword(name: string): boolean {
  return KEYWORDS.split(' ').includes(name.toLowerCase());
}

const dialect = SQLDialect.define({
  keywords: `${KEYWORDS} ${STATEMENT_WORDS}`,
  types: 'bigint boolean char date decimal double int integer numeric real smallint text timestamp varchar',
  builtin: [...FUNCTION_NAMES.filter((name) => !isKeyword(name)), 'extract', 'try_cast'].join(' '),
  identifierQuotes: '"`',
  caseInsensitiveIdentifiers: true,
});

const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.null, tags.bool], class: 'sql-keyword' },
  { tag: [tags.typeName, tags.standard(tags.name)], class: 'sql-function' },
  { tag: [tags.string, tags.number], class: 'sql-literal' },
  { tag: tags.special(tags.string), class: 'sql-name' },
  { tag: tags.comment, class: 'sql-comment' },
]);

export const sqlLanguage: Extension = [
  dialect.language,
  dialect.language.data.of({ autocomplete: keywordCompletionSource(dialect, true) }),
  syntaxHighlighting(highlighter),
];

/** A name as SQL must spell it. */
export function sqlName(name: string): string {
  const plain = /^[a-z_]\w*$/i.test(name) && !isKeyword(name);
  return plain ? name : `"${name.replaceAll('"', '""')}"`;
}

function nameCompletion(name: string, type: string, detail: string): Completion {
  return { label: name, type, detail, apply: sqlName(name), boost: 1 };
}

function columnsOf(table: Table): Completion[] {
  return table.columns.map(({ name, type_name }) =>
    nameCompletion(name, 'property', type_name.toLowerCase()),
  );
}

/** Offers, without a qualifier, the columns of the tables that the script names. */
function bareColumns(tables: Table[], context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/[\w.]*/);
  if (!word || word.text.includes('.') || (!word.text && !context.explicit)) return null;
  const script = context.state.doc.toString().toLowerCase();
  const named = tables.filter(({ name }) => script.includes(name.toLowerCase()));
  return {
    from: word.from,
    options: (named.length > 0 ? named : tables).flatMap(columnsOf),
    validFor: /^\w*$/,
  };
}

/** Completes tables, and columns with or without a table or alias before them. */
export function tableCompletion(tables: Table[]): Extension {
  const schema = Object.fromEntries(
    tables.map((table) => [
      table.name.replaceAll('.', '\\.'),
      { self: nameCompletion(table.name, 'type', 'table'), children: columnsOf(table) },
    ]),
  );
  const sources = [schemaCompletionSource({ dialect, schema }), bareColumns.bind(null, tables)];
  const inText = ['String', 'LineComment', 'BlockComment'];
  return sources.map((source) => dialect.language.data.of({ autocomplete: ifNotIn(inText, source) }));
}

/** Fills `parent` with coloured SQL, as text nodes only. */
export function renderSql(parent: HTMLElement, sql: string): void {
  parent.replaceChildren();
  const putText = (text: string, className: string): void => {
    parent.append(
      className ? Object.assign(document.createElement('span'), { className, textContent: text }) : text,
    );
  };
  highlightCode(sql, dialect.language.parser.parse(sql), highlighter, putText, () => parent.append('\n'));
}
