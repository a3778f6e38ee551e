import { platform } from "#platform";
import { ResultCache } from "./cache.js";
import { type Bounds, noOthers, whole } from "./options.js";
import type { Runner } from "./platform.js";
import type { FoundFile } from "./search.js";
import type { Call, Ending, Functions, Result } from "./wasm/call.js";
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
    // With the digest, this is all that the decoders are given, so an entry cannot go stale.
    const outline = ResultCache.key(content.bytes.length, content.encoding, content.name, options);
    const mayBeHeld = cache.get(outline) !== undefined;
    const early = wantsDigest || mayBeHeld ? sha256(content.bytes) : undefined;
    const held = mayBeHeld && cache.get(outline + (await early));
    if (held) return { ending: held, digest: await early };

    const { ending, lent = content.bytes } = await this.#decode(content, options, bounds);
    const digest = await early;
    const store = (digest: string) => {
      cache.set(outline + digest, ending);
      cache.set(outline, SEEN);
    };
    if (cache.capacity > 0 && (ending.tag === "ok" || faultOf(ending) === "corrupt")) {
      // Hashing starts with a copy of the file, for which the caller need not wait.
      if (digest === undefined) setTimeout(() => sha256(lent).then(store, () => {}));
      else store(digest);
    }
    return { ending, digest };
  }

  async #decode(content: Content, options: wit.Options, bounds: Bounds): Promise<Result<"render">> {
    // The component would trap while it took the file in, before it could refuse.
    if (content.bytes.length > bounds.memoryBytes / 2) {
      return { ending: { tag: "out-of-memory", val: "" } };
    }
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
    const first = await attempt("images", content.bytes);
    const needsMore = faultOf(first.ending) === "needs-full-decoders" && platform.hasFullDecoders;
    return needsMore ? attempt("images-full", first.lent ?? content.bytes) : first;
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
