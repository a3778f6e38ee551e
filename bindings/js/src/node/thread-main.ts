// A worker thread: it runs one call at a time.

import { parentPort } from "node:worker_threads";
import { take } from "../source.js";
import { type Call, Fresh, type Program } from "../wasm/call.js";
import type { Cores } from "../wasm/memory.js";
import type * as wit from "../wasm/wit.js";
import { Directories } from "./directories.js";

/** Long enough for the next call of the same view to come first. */
const PAUSE_MS = 2;

/** A program's code comes with its first call. */
const code = new Map<Program, Cores>();
/** Instances that are made in a pause, so that no call waits for one. */
const spares = new Map<Program, Fresh>();

function fresh({ program, memoryBytes }: Call): Fresh {
  const spare = spares.get(program);
  spares.delete(program);
  if (spare?.isUsable && spare.memoryBytes === memoryBytes) return spare;
  return new Fresh(program, memoryBytes, code.get(program) ?? {});
}

parentPort?.on("message", async ({ call, cores }: { call: Call; cores?: Cores }) => {
  if (cores) code.set(call.program, cores);
  const result = fresh(call).run(call);
  if (call.directories && result.ending.tag === "ok") {
    result.taken = await take(result.ending.val as wit.Step, new Directories(call.directories));
  }
  const file = result.taken instanceof Uint8Array ? result.taken : result.lent;
  parentPort?.postMessage(result, file ? [file.buffer] : []);
  setTimeout(() => spares.set(call.program, fresh(call)), PAUSE_MS);
});
parentPort?.postMessage("ready");
