import { platform } from "#platform";
import { ResultCache } from "./cache.js";
import { type Bounds, noOthers, whole } from "./options.js";
import type { Runner } from "./platform.js";
import type { FoundFile } from "./search.js";
import type { Call, Ending, Functions } from "./wasm/call.js";
import type * as wit from "./wasm/wit.js";

export interface EngineOptions {
  /** How many worker threads may run. Default: one for each core, up to 8. workerd has none. */
  threads?: number;
  /** The size of the result cache. 0 turns it off. Default: 64 MiB, and 8 MiB in workerd. */
  cacheBytes?: number;
}

/** @internal An image file. The engine may take `bytes` away, unless they are base64. */
export interface Content {
  name?: string;
  encoding: "bytes" | "base64";
  bytes: Uint8Array<ArrayBuffer>;
  file?: FoundFile;
}

/** @internal */
export interface Rendered {
  ending: Ending<wit.View>;
  digest?: string;
}

/** Marks an outline in the cache. It is never an answer. */
const SEEN = { tag: "err", val: "seen" } as const;

/** The threads and the result cache. Sandboxes share one unless they are given another. */
export class Engine {
  /** @internal */
  readonly cache: ResultCache;
  readonly #run: Runner;

  constructor({ threads, cacheBytes, ...others }: EngineOptions = {}) {
    noOthers(others);
    const capacity = whole("cacheBytes", cacheBytes, 0, Number.MAX_SAFE_INTEGER);
    this.cache = new ResultCache(capacity ?? platform.defaultCacheBytes);
    this.#run = platform.runner(whole("threads", threads, 1));
  }

  /** @internal */
  run<F extends keyof Functions>(call: Omit<Call<F>, "memoryBytes">, bounds: Bounds) {
    return this.#run<F>({ ...call, memoryBytes: bounds.memoryBytes }, bounds.timeoutMs);
  }

  /** @internal */
  async render(
    content: Content,
    options: wit.Options,
    bounds: Bounds,
    wantsDigest: boolean,
  ): Promise<Rendered> {
    const { cache } = this;
    const digest = wantsDigest || cache.capacity > 0 ? sha256(content.bytes) : undefined;
    // With the digest, this is all that the decoders are given, so an entry cannot go stale.
    const outline = ResultCache.key(content.bytes.length, content.encoding, content.name, options);
    // A file that is surely new is decoded while it is hashed.
    const held = cache.get(outline) && cache.get(outline + (await digest));
    const ending = held ?? (await this.#decode(content, options, bounds));
    const key = outline + (await digest);
    if (ending.tag === "ok" || faultOf(ending) === "corrupt") {
      cache.set(key, ending);
      cache.set(outline, SEEN);
    }
    return { ending, digest: await digest };
  }

  async #decode(content: Content, options: wit.Options, bounds: Bounds): Promise<Ending<wit.View>> {
    // The component would trap while it took the file in, before it could refuse.
    if (content.bytes.length > bounds.memoryBytes / 2) return { tag: "out-of-memory", val: "" };
    const attempt = (program: "images" | "images-full", bytes: Uint8Array<ArrayBuffer>) => {
      const lent = content.encoding === "bytes" ? bytes : undefined;
      const image: wit.Image = lent
        ? { tag: "bytes", val: lent }
        : { tag: "base64", val: new TextDecoder().decode(bytes) };
      return this.run(
        { program, name: "render", args: [content.name, image, options], lent },
        bounds,
      );
    };
    const { ending, lent } = await attempt("images", content.bytes);
    if (faultOf(ending) !== "needs-full-decoders" || !platform.hasFullDecoders) return ending;
    return (await attempt("images-full", lent ?? content.bytes)).ending;
  }
}

function faultOf(ending: Ending<unknown>): wit.Fault["tag"] | undefined {
  return ending.tag === "err" ? (ending.val as wit.Error).kind.tag : undefined;
}

/** It has its own copy of `bytes` when it returns. */
async function sha256(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
