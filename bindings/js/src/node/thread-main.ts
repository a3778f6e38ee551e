// A worker thread: it runs one call at a time.

import { parentPort } from "node:worker_threads";
import { type Call, execute, Fresh, type Program } from "../wasm/call.js";
import type { Cores } from "../wasm/memory.js";

/** For each program that has been called: its code, and an instance that no call waited for. */
const programs = new Map<Program, { cores: Cores; spare: Fresh }>();

// A program's code comes with its first call.
parentPort?.on("message", ({ call, cores: sent }: { call: Call; cores?: Cores }) => {
  const { cores = sent ?? {}, spare } = programs.get(call.program) ?? {};
  const suits = spare?.isUsable && spare.memoryBytes === call.memoryBytes;
  const result = suits ? spare.run(call) : execute(call, cores);
  parentPort?.postMessage(result, result.lent && [result.lent.buffer]);
  programs.set(call.program, { cores, spare: new Fresh(call.program, call.memoryBytes, cores) });
});
parentPort?.postMessage("ready");
