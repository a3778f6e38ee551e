// What a caller can choose. jco would wrap a negative number and cut a fraction without a word, so
// each value is checked against its WIT type here. What it means is for the components to judge.

import { quote, ViewError } from "./errors.js";
import type * as wit from "./wasm/wit.js";

/** What to show and for whom. */
export interface Options {
  /** A profile name, a model id, or the text of a JSON profile. Default: the sandbox's. */
  profile?: string;
  /** A cap on each side of a picture, on top of the profile's. */
  maxSide?: number;
  /** Shrinks each side of a picture to this share, from 1 to 100, of its fitted size. */
  scalePercent?: number;
  /** The part of the source to show, in upright source pixels. */
  region?: wit.Region;
  /** The page or frame, from 1. Default: the first page, or a contact sheet of an animation. */
  page?: number;
  /** Shows the range from `page` through this one. */
  lastPage?: number;
  /** Default: `high`. */
  detail?: wit.Detail;
  /** With 1, a tall or wide image is never sliced. Default: 12. */
  maxPictures?: number;
  /** The most tokens that the pictures may cost together. Default: 26,000 for several. */
  maxTokens?: number;
  /** The most bytes that they may take together, before base64. Default: 8 MB for several. */
  maxBytes?: number;
}

/** Bounds on each call of a sandbox. */
export interface Limits {
  /** The most memory that a component may hold. Default: 2 GiB, and 64 MiB in workerd. */
  memoryBytes?: number;
  /** The longest that a read or a decoding may take, not counting the queue. Default: 30,000. */
  timeoutMs?: number;
  /** The largest file that is read. Default: 256 MiB. */
  fileBytes?: number;
  /** The most pixels in one frame or page. Default: 300 million. */
  pixels?: number;
}

/** @internal */
export type Bounds = Limits & { memoryBytes: number; timeoutMs: number };

const MAX_U32 = 2 ** 32 - 1;
/** A longer timer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** @internal */
export function invalid(name: string, expected: string, value: unknown): ViewError {
  const found = typeof value === "string" ? quote(value) : String(value);
  return new ViewError("invalid-options", `${name} must be ${expected}, not ${found}`);
}

/** @internal */
export function whole(name: string, value: unknown, min = 0, max = MAX_U32): number | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === "number" && Number.isInteger(value) && value >= min && value <= max) {
    return value;
  }
  throw invalid(name, `a whole number from ${min} to ${max}`, value);
}

/** @internal */
export function oneOf<T extends string>(name: string, value: T, cases: readonly T[]): T {
  if (cases.includes(value)) return value;
  throw invalid(name, `one of ${cases.join(", ")}`, value);
}

/** @internal */
export function text(name: string, value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === "string") return value;
  throw invalid(name, "a string", value);
}

/** @internal A copy, since the engine takes the bytes away. */
export function copyOfBytes(name: string, value: unknown): Uint8Array<ArrayBuffer> {
  const given = value instanceof ArrayBuffer ? new Uint8Array(value) : value;
  if (!ArrayBuffer.isView(given)) throw invalid(name, "bytes", typeof given);
  return new Uint8Array(given.buffer, given.byteOffset, given.byteLength).slice();
}

/** @internal A misspelt limit must not pass for no limit. */
export function noOthers(others: object): void {
  const [key] = Object.keys(others);
  // What is left of a string that was given in their place.
  if (key === "0") throw new ViewError("invalid-options", "options must be given as an object");
  if (key !== undefined) throw new ViewError("invalid-options", `there is no option ${quote(key)}`);
}

/** @internal */
export function sides<K extends string>(name: string, value: Record<K, number>, keys: K[]) {
  const entries = keys.map((key) => [key, whole(`${name}.${key}`, value[key] ?? "missing")]);
  return Object.fromEntries(entries) as Record<K, number>;
}

function large(name: string, value: unknown): bigint | undefined {
  const checked = whole(name, value, 0, Number.MAX_SAFE_INTEGER);
  return checked === undefined ? undefined : BigInt(checked);
}

/** @internal */
export function bounds(limits: Limits, defaultMemoryBytes: number): Bounds {
  const { memoryBytes, timeoutMs, fileBytes, pixels, ...others } = limits;
  noOthers(others);
  return {
    memoryBytes: whole("memoryBytes", memoryBytes, 1, MAX_U32 + 1) ?? defaultMemoryBytes,
    timeoutMs: whole("timeoutMs", timeoutMs, 1, MAX_TIMER_MS) ?? 30_000,
    fileBytes: whole("fileBytes", fileBytes, 0, Number.MAX_SAFE_INTEGER),
    pixels: whole("pixels", pixels, 0, Number.MAX_SAFE_INTEGER),
  };
}

/** @internal */
export function forGuest(options: Options, limits: Bounds): wit.Options {
  const { profile, maxSide, scalePercent, region, page, lastPage, detail, ...rest } = options;
  const { maxPictures, maxTokens, maxBytes, ...others } = rest;
  noOthers(others);
  return {
    profile: text("profile", profile),
    maxSide: whole("maxSide", maxSide),
    scalePercent: whole("scalePercent", scalePercent),
    region: region ? sides("region", region, ["x", "y", "width", "height"]) : undefined,
    page: whole("page", page),
    lastPage: whole("lastPage", lastPage),
    detail: detail ? oneOf("detail", detail, ["low", "high", "original"]) : undefined,
    budget: {
      pictures: whole("maxPictures", maxPictures),
      tokens: whole("maxTokens", maxTokens),
      bytes: large("maxBytes", maxBytes),
    },
    limits: {
      fileBytes: large("fileBytes", limits.fileBytes),
      pixels: large("pixels", limits.pixels),
      memoryBytes: BigInt(limits.memoryBytes),
    },
  };
}
