// Takes one step of a search, on this machine or another.

import { LeadsToError } from "./remote.js";
import type * as wit from "./wasm/wit.js";

export interface Source {
  /** The bytes are the caller's to keep. */
  read(path: string, maxBytes: number): Uint8Array<ArrayBuffer> | Promise<Uint8Array<ArrayBuffer>>;
  list?(path: string): wit.Entry[] | Promise<wit.Entry[]>;
}

/** The file, or what was learnt in its place. */
export type Taken = Uint8Array<ArrayBuffer> | wit.Fact[];

/** Thrown by a {@link Source} that knows more than an error code can say. */
export class Found extends Error {
  readonly fact: wit.Fact;

  constructor(path: string, finding: wit.Finding) {
    super(finding.tag);
    this.fact = { path, finding };
  }
}

const FINDINGS = new Map<unknown, "missing" | "directory" | "denied">([
  ["ENOENT", "missing"],
  ["ENOTDIR", "missing"],
  ["ENAMETOOLONG", "missing"],
  ["EISDIR", "directory"],
  ["EACCES", "denied"],
  ["EPERM", "denied"],
]);

export async function take(step: wit.Step, source: Source): Promise<Taken> {
  if (step.tag === "list-directories") return Promise.all(step.val.map((it) => list(source, it)));
  const found = await read(source, step.val.path, Number(step.val.maxBytes));
  return found instanceof Uint8Array ? found : [found];
}

async function read(source: Source, path: string, maxBytes: number) {
  try {
    const bytes = await source.read(path, maxBytes);
    if (bytes.length > maxBytes) {
      throw new Found(path, { tag: "too-large", val: BigInt(bytes.length) });
    }
    return bytes;
  } catch (error) {
    return error instanceof Found ? error.fact : { path, finding: findingOf(error) };
  }
}

async function list(source: Source, path: string): Promise<wit.Fact> {
  try {
    const entries = await source.list?.(path);
    return { path, finding: entries ? { tag: "entries", val: entries } : { tag: "unlisted" } };
  } catch (error) {
    const finding = findingOf(error);
    const isCertain = finding.tag === "missing" || finding.tag === "leads-to";
    return { path, finding: isCertain ? finding : { tag: "unlisted" } };
  }
}

function findingOf(error: unknown): wit.Finding {
  if (error instanceof LeadsToError) return { tag: "leads-to", val: error.target };
  return { tag: FINDINGS.get((error as { code?: unknown } | undefined)?.code) ?? "failed" };
}
