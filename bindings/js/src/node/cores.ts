// Compiles each program once, on first need. All threads share the code.

import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import coreFiles from "../generated/core-files.js";
import type { Program } from "../wasm/call.js";
import type { Cores } from "../wasm/memory.js";

const compiled = new Map<Program, Cores>();
const compiling = new Map<Program, Promise<Cores>>();

function filesOf(program: Program): [string, URL][] {
  return Object.entries(coreFiles[program]).map(([name, file]) => [
    name,
    new URL(`../generated/cores/${file}`, import.meta.url),
  ]);
}

export function coresNow(program: Program): Cores {
  const compile = ([name, file]: [string, URL]) => [
    name,
    new WebAssembly.Module(readFileSync(file)),
  ];
  return compiled.getOrInsertComputed(program, () =>
    Object.fromEntries(filesOf(program).map(compile)),
  );
}

/** Without blocking this thread. */
export async function coresOf(program: Program): Promise<Cores> {
  const ready = compiled.get(program) ?? compiling.get(program);
  if (ready) return ready;
  const compile = async ([name, file]: [string, URL]) => [
    name,
    await WebAssembly.compile(await readFile(file)),
  ];
  const cores = Promise.all(filesOf(program).map(compile)).then(Object.fromEntries);
  compiling.set(program, cores);
  // A lack of descriptors or memory may pass.
  cores.catch(() => compiling.delete(program));
  return cores;
}
