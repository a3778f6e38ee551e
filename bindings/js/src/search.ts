// Finds the file that a path means. `files` decides what to ask for, and this asks.

import type { Content, Engine } from "./engine.js";
import { aboutImage } from "./errors.js";
import type { Bounds } from "./options.js";
import { LeadsToError } from "./remote.js";
import type * as wit from "./wasm/wit.js";

/** A sandbox's files, here or elsewhere. */
export interface Tree {
  roots: string[];
  bearings: Pick<wit.Options, "home" | "workingDirectory" | "aliases">;
  /** The bytes are the caller's to keep. */
  read(path: string, maxBytes: number): Promise<Uint8Array<ArrayBuffer>>;
  list?(path: string): Promise<wit.Entry[]>;
}

/** The file that a path turned out to mean, by the names that the model sees. */
export interface FoundFile {
  /** Absolute. */
  path: string;
  /** The first root that holds it. */
  root: string;
  /** In bytes. */
  size: number;
}

/** Thrown by a {@link Tree} that knows more than an error code can say. */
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

/** @internal */
export async function search(
  path: string,
  tree: Tree,
  options: wit.Options,
  engine: Engine,
  bounds: Bounds,
): Promise<Content> {
  const known: wit.Fact[] = [];
  const inTime = <T>(work: Promise<T>) =>
    new Promise<T>((resolve, reject) => {
      const late = () => reject(aboutImage({ tag: "timeout", val: "" }, path, bounds));
      const timer = setTimeout(late, bounds.timeoutMs);
      work.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  for (;;) {
    const { ending } = await engine.run(
      {
        program: "files",
        name: "nextStep",
        args: [path, tree.roots, known, { ...options, ...tree.bearings }],
      },
      bounds,
    );
    if (ending.tag !== "ok") throw aboutImage(ending, path, bounds);
    const step = ending.val;
    if (step.tag === "list-directories") {
      known.push(...(await inTime(Promise.all(step.val.map((place) => list(tree, place))))));
      continue;
    }
    const found = await inTime(read(tree, step.val.path, Number(step.val.maxBytes)));
    if (found instanceof Uint8Array) {
      const root = tree.roots.find((root) => step.val.path.startsWith(`${root}/`)) ?? "/";
      const file = { path: step.val.path, root, size: found.length };
      return { name: step.val.name, encoding: "bytes", bytes: found, file };
    }
    known.push(found);
  }
}

async function read(tree: Tree, path: string, maxBytes: number) {
  try {
    const bytes = await tree.read(path, maxBytes);
    if (bytes.length > maxBytes) {
      throw new Found(path, { tag: "too-large", val: BigInt(bytes.length) });
    }
    return bytes;
  } catch (error) {
    return error instanceof Found ? error.fact : { path, finding: findingOf(error) };
  }
}

async function list(tree: Tree, path: string): Promise<wit.Fact> {
  try {
    const entries = await tree.list?.(path);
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
