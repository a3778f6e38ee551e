// What differs between Node and workerd. The package's `#platform` import chooses.

import type { Tree } from "./search.js";
import type { Call, Functions, Program, Result } from "./wasm/call.js";
import type { Cores } from "./wasm/memory.js";

export type Runner = <F extends keyof Functions>(
  call: Call<F>,
  timeoutMs: number,
) => Promise<Result<F>>;

/** The directories of this machine that a sandbox may read. */
export interface DirectoryOptions {
  /** Each is read by its own absolute path. A relative path is looked for in each in turn. */
  roots?: string[];
  /** Directories by the only name that the model sees, such as `{ "/workspace": "./out" }`. */
  mounts?: Record<string, string>;
  /** What `~` stands for. It grants no access. Default: the user's home, unless all are mounts. */
  home?: string;
  /** Where a relative path is looked for when no root holds it. It grants no access. */
  workingDirectory?: string;
}

export interface Platform {
  defaultMemoryBytes: number;
  defaultCacheBytes: number;
  /** How many images of one call are read and shown at once. */
  parallelJobs: number;
  hasFullDecoders: boolean;
  /** For the one call that a constructor makes, on this thread. */
  coresNow(program: Program): Cores;
  /** Bounds how many files a sandbox holds while they wait to be decoded. */
  gate(): { pass<T>(task: () => Promise<T>): Promise<T> };
  runner(threads: number | undefined): Runner;
  directories(options: DirectoryOptions): Tree;
}
