// One call of a component, in an instance of its own.

import { instantiate as conversation } from "../generated/conversation/index.js";
import { instantiate as files } from "../generated/files/index.js";
import { instantiate as images } from "../generated/images/index.js";
import type { Root } from "../node/roots.js";
import type { Taken } from "../source.js";
import { type Cores, Memories } from "./memory.js";
import { checkError, checkView } from "./validate.js";
import type * as wit from "./wit.js";

export type Program = "conversation" | "files" | "images" | "images-full";

export interface Functions {
  define: typeof wit.define;
  fit: typeof wit.fit;
  planRound: typeof wit.planRound;
  answerRound: typeof wit.answerRound;
  planRequest: typeof wit.planRequest;
  prepareRequest: typeof wit.prepareRequest;
  nextStep: typeof wit.nextStep;
  render: typeof wit.render;
}

export interface Call<F extends keyof Functions = keyof Functions> {
  program: Program;
  name: F;
  args: Parameters<Functions[F]>;
  memoryBytes: number;
  /** A file among `args`. It may move to another thread, and then comes back in the result. */
  lent?: Uint8Array<ArrayBuffer>;
  /** With `nextStep`: where to take that step at once. */
  directories?: Root[];
}

export type Ending<T> =
  | { tag: "ok"; val: T }
  | { tag: "err"; val: wit.Error | string }
  | { tag: "timeout" | "out-of-memory" | "crashed"; val: string };

export interface Result<F extends keyof Functions = keyof Functions> {
  ending: Ending<ReturnType<Functions[F]>>;
  memoryBytes?: number;
  taken?: Taken;
  lent?: Uint8Array<ArrayBuffer>;
}

/** `files` only answers questions about paths here, so it gets no directory and no decoder. */
const NO_CAPABILITIES = {
  "view-image:tool/images": { render: deny },
  "wasi:filesystem/preopens": { getDirectories: deny },
  "wasi:filesystem/types": { Descriptor: class {}, DirectoryEntryStream: class {} },
};

function deny(): never {
  throw new Error("the component asked for a capability");
}

/** An instance that has run nothing yet, and serves one call. */
export class Fresh {
  readonly #memories: Memories;
  readonly #exports: Partial<Functions> = {};
  readonly #failure?: Ending<never>;

  constructor(
    program: Program,
    readonly memoryBytes: number,
    cores: Cores,
  ) {
    this.#memories = new Memories(memoryBytes);
    try {
      this.#exports = start(program, this.#memories, cores);
    } catch (error) {
      const tag = error instanceof RangeError ? "out-of-memory" : "crashed";
      this.#failure = { tag, val: String(error) };
    }
  }

  get isUsable(): boolean {
    return !this.#failure;
  }

  run<F extends keyof Functions>(call: Call<F>): Result<F> {
    const ending = this.#failure ?? checked(call, this.#exports);
    return { ending, memoryBytes: this.#memories.bytes, lent: call.lent } as Result<F>;
  }
}

export function execute<F extends keyof Functions>(call: Call<F>, cores: Cores): Result<F> {
  return new Fresh(call.program, call.memoryBytes, cores).run(call);
}

function checked(call: Call, exports: Partial<Functions>): Ending<unknown> {
  try {
    const ending = invoke(call, exports);
    if (call.name === "render") {
      const [, , options] = call.args as Parameters<Functions["render"]>;
      if (ending.tag === "ok") checkView(ending.val as wit.View, options);
      else checkError(ending.val as wit.Error);
    }
    return ending;
  } catch (error) {
    return { tag: "crashed", val: String(error) };
  }
}

function start(program: Program, memories: Memories, cores: Cores): Partial<Functions> {
  switch (program) {
    case "conversation":
      return memories.start(conversation, cores, {}).conversation;
    case "files":
      return memories.start(files, cores, NO_CAPABILITIES).remote;
    // They have one world, and so the same bindings.
    case "images":
    case "images-full":
      return memories.start(images, cores, {}).images;
  }
}

function invoke({ name, args }: Call, exports: Partial<Functions>): Ending<unknown> {
  try {
    return { tag: "ok", val: Reflect.apply(exports[name] ?? deny, exports, args) };
  } catch (thrown) {
    // jco throws a result's error as it is, and a trap as an `Error`.
    if (thrown instanceof Error) throw thrown;
    return { tag: "err", val: thrown as wit.Error | string };
  }
}
