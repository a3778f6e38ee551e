import { availableParallelism } from "node:os";
import type { Platform } from "../platform.js";
import { coresNow } from "./cores.js";
import { Gate } from "./gate.js";
import { Roots } from "./roots.js";
import { Threads } from "./threads.js";

const MAX_THREADS = 8;

export const platform: Platform = {
  defaultMemoryBytes: 2 ** 31,
  defaultCacheBytes: 64 << 20,
  parallelJobs: MAX_THREADS,
  hasFullDecoders: true,
  coresNow,
  gate: () => new Gate(MAX_THREADS),
  runner(count) {
    const threads = new Threads(count ?? Math.min(availableParallelism(), MAX_THREADS));
    return (call, timeoutMs) => threads.run(call, timeoutMs);
  },
  directories(options) {
    const { all, bearings } = new Roots(options);
    return { roots: all.map((root) => root.name), bearings, directories: all };
  },
};
