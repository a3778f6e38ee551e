// Runs calls on worker threads, in the order in which they come, each under a deadline.

import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Call, Functions, Program, Result } from "../wasm/call.js";
import { coresOf } from "./cores.js";
import { Gate } from "./gate.js";

// Only the garbage collector frees an instance's memory, and an idle thread may never run it.
const IDLE_MS = 10_000;
const MAX_LEFT_BEHIND_BYTES = 256 << 20;

class Thread extends Worker {
  /** Those that it has been sent. */
  readonly programs = new Set<Program>();
}

interface Idle {
  worker: Thread;
  retirement: NodeJS.Timeout;
}

export class Threads {
  readonly #gate: Gate;
  readonly #idle: Idle[] = [];

  constructor(count: number) {
    this.#gate = new Gate(count);
  }

  async run<F extends keyof Functions>(call: Call<F>, timeoutMs: number): Promise<Result<F>> {
    const cores = await coresOf(call.program);
    return this.#gate.pass(async () => {
      const worker = await this.#take();
      const message = { call, cores: worker.programs.has(call.program) ? undefined : cores };
      worker.programs.add(call.program);
      const result = await ask<F>(worker, message, timeoutMs);
      const isFit = (result.memoryBytes ?? Number.POSITIVE_INFINITY) <= MAX_LEFT_BEHIND_BYTES;
      worker.unref();
      if (isFit) this.#rest(worker);
      else void worker.terminate();
      return result;
    });
  }

  async #take(): Promise<Thread> {
    const idle = this.#idle.pop();
    if (idle) {
      clearTimeout(idle.retirement);
      return idle.worker;
    }
    // The process's own flags, such as a loader or `--input-type`, are not for this script.
    const worker = new Thread(new URL("./thread-main.js", import.meta.url), { execArgv: [] });
    // With no listener, a failure between calls would end the process.
    worker.on("error", () => {});
    await once(worker, "message");
    return worker;
  }

  #rest(worker: Thread): void {
    const retire = () => {
      this.#idle.splice(this.#idle.indexOf(idle), 1);
      void worker.terminate();
    };
    const idle = { worker, retirement: setTimeout(retire, IDLE_MS).unref() };
    this.#idle.push(idle);
  }
}

/** A result with no `memoryBytes` did not come from the thread. */
async function ask<F extends keyof Functions>(
  worker: Worker,
  message: { call: Call<F>; cores: unknown },
  timeoutMs: number,
): Promise<Result<F>> {
  const deadline = new AbortController();
  // If it was this thread that was busy, the answer is waiting, and comes before an immediate.
  const timer = setTimeout(() => setImmediate(() => deadline.abort()), timeoutMs);
  try {
    worker.postMessage(message, message.call.lent && [message.call.lent.buffer]);
    const [result] = await once(worker, "message", { signal: deadline.signal });
    return result;
  } catch (error) {
    return { ending: { tag: deadline.signal.aborted ? "timeout" : "crashed", val: String(error) } };
  } finally {
    clearTimeout(timer);
  }
}
