// Small changes to the sections of a WebAssembly module.

const HEADER_BYTES = 8;
const CUSTOM_SECTION = 0;
const TABLE_SECTION = 4;
const FUNCTION_REFERENCE = 0x70;
const [NO_MAXIMUM, HAS_MAXIMUM] = [0, 1];

interface Section {
  id: number;
  start: number;
  /** Where its content begins, after its id and size. */
  content: number;
  end: number;
}

/** Reads a LEB128 number. */
function numberAt(module: Buffer, start: number): { value: number; end: number } {
  let [value, end] = [0, start];
  do value += (module.readUInt8(end) & 127) * 2 ** (7 * (end - start));
  while (module.readUInt8(end++) > 127);
  return { value, end };
}

function sectionsOf(module: Buffer): Section[] {
  const sections = [];
  for (let start = HEADER_BYTES, end; start < module.length; start = end) {
    const size = numberAt(module, start + 1);
    end = size.end + size.value;
    sections.push({ id: module.readUInt8(start), start, content: size.end, end });
  }
  return sections;
}

export function withoutCustomSections(module: Buffer): Buffer {
  const kept = sectionsOf(module).filter(({ id }) => id !== CUSTOM_SECTION);
  return Buffer.concat([
    module.subarray(0, HEADER_BYTES),
    ...kept.map(({ start, end }) => module.subarray(start, end)),
  ]);
}

/** Takes the maximum off the first table, which holds the functions. */
export function withGrowableTable(module: Buffer): Buffer {
  const tables = sectionsOf(module).find(({ id }) => id === TABLE_SECTION);
  if (!tables) throw new Error('the module has no table');
  const type = numberAt(module, tables.content).end;
  if (module[type] !== FUNCTION_REFERENCE || module[type + 1] !== HAS_MAXIMUM) {
    throw new Error("the module's first table is not as expected");
  }
  const minimum = numberAt(module, type + 2);
  const content = Buffer.concat([
    module.subarray(tables.content, type + 1),
    Buffer.of(NO_MAXIMUM),
    module.subarray(type + 2, minimum.end),
    module.subarray(numberAt(module, minimum.end).end, tables.end),
  ]);
  // Its size fits in one byte, as there are only two tables.
  const header = Buffer.of(TABLE_SECTION, content.length);
  return Buffer.concat([module.subarray(0, tables.start), header, content, module.subarray(tables.end)]);
}
