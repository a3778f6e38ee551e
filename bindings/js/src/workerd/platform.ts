// An isolate has one thread, no files and 128 MB, and its size is limited too.

import { ViewError } from "../errors.js";
import conversation from "../generated/conversation/cores.js";
import files from "../generated/files/cores.js";
import images from "../generated/images/cores.js";
import type { Platform } from "../platform.js";
import { execute } from "../wasm/call.js";

const cores = { conversation, files, images, "images-full": images };

export const platform: Platform = {
  defaultMemoryBytes: 64 << 20,
  defaultCacheBytes: 8 << 20,
  parallelJobs: 1,
  hasFullDecoders: false,
  coresNow: (program) => cores[program],
  // A request that is dropped would never give up its place.
  gate: () => ({ pass: (task) => task() }),
  runner: () => async (call) => execute(call, cores[call.program]),
  directories({ roots, mounts }) {
    if (!roots && !mounts) return { roots: [], bearings: {} };
    throw new ViewError("invalid-options", "workerd has no directories: use `remote`");
  },
};
