// JavaScript can cap only a memory that it creates, so each module is made to import its own.

const PREAMBLE_BYTES = 8;
const [TYPES, IMPORTS, MEMORIES] = [1, 2, 5];
const [MEMORY_IMPORT, NO_MAXIMUM] = [2, 0];

/**
 * The module with its memory imported from "memory", under the number of pages that it starts with.
 * No index moves, and the code stays as it is.
 * @param {Uint8Array} module
 */
export function importMemory(module) {
  const sections = [...readSections(module)];
  const defined = sections.findIndex(({ id }) => id === MEMORIES);
  if (defined < 0) return module;
  const [{ body }] = sections.splice(defined, 1);
  if (body[0] !== 1 || body[1] !== NO_MAXIMUM) throw new Error("expected one memory, unbounded");
  const [pages] = readNumber(body, 2);

  const after = sections.findIndex(({ id }) => id === TYPES) + 1;
  if (sections[after].id !== IMPORTS) {
    sections.splice(after, 0, { id: IMPORTS, body: Uint8Array.of(0) });
  }
  const imports = sections[after];
  const [count, start] = readNumber(imports.body, 0);
  imports.body = Buffer.concat([
    number(count + 1),
    imports.body.subarray(start),
    sized(Buffer.from("memory")),
    sized(Buffer.from(String(pages))),
    Uint8Array.of(MEMORY_IMPORT, NO_MAXIMUM),
    number(pages),
  ]);
  return Buffer.concat([
    module.subarray(0, PREAMBLE_BYTES),
    ...sections.flatMap(({ id, body }) => [Uint8Array.of(id), sized(body)]),
  ]);
}

/** @param {Uint8Array} module */
function* readSections(module) {
  for (let at = PREAMBLE_BYTES; at < module.length;) {
    const [size, start] = readNumber(module, at + 1);
    yield { id: module[at], body: module.subarray(start, start + size) };
    at = start + size;
  }
}

/**
 * A LEB128 number, and where it ends.
 * @type {(bytes: Uint8Array, at: number) => [number, number]}
 */
function readNumber(bytes, at) {
  if (bytes[at] < 128) return [bytes[at], at + 1];
  const [rest, end] = readNumber(bytes, at + 1);
  return [bytes[at] - 128 + rest * 128, end];
}

/** @type {(value: number) => Uint8Array} */
function number(value) {
  return Uint8Array.from(value < 128 ? [value] : [128 + (value % 128), ...number(value >>> 7)]);
}

/** @param {Uint8Array} bytes */
function sized(bytes) {
  return Buffer.concat([number(bytes.length), bytes]);
}
