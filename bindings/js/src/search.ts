// Finds the file that a path means. `files` decides what to ask for, and this asks.

import type { Content, Engine } from "./engine.js";
import { aboutImage, notHandedOver } from "./errors.js";
import type { Root } from "./node/roots.js";
import type { Bounds } from "./options.js";
import { type Source, take } from "./source.js";
import type * as wit from "./wasm/wit.js";

/** A sandbox's files. */
export interface Tree {
  roots: string[];
  bearings: Pick<wit.Options, "home" | "workingDirectory" | "aliases">;
  /** If they are on this machine, the thread that plans a step also takes it. */
  directories?: Root[];
  remote?: Source;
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

const NOTHING: Source = { read: () => Promise.reject() };

/** @internal */
export async function search(
  path: string,
  { roots, bearings, directories, remote = NOTHING }: Tree,
  options: wit.Options,
  engine: Engine,
  bounds: Bounds,
): Promise<Content> {
  const inTime = <T>(work: Promise<T>) =>
    new Promise<T>((resolve, reject) => {
      const timer = setTimeout(() => reject(notHandedOver(path, bounds)), bounds.timeoutMs);
      work.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  let cause: unknown;
  const watched: Source = {
    ...remote,
    read: (...args) =>
      Promise.try(() => remote.read(...args)).catch((error) => {
        cause = error;
        throw error;
      }),
  };
  for (const known: wit.Fact[] = []; ;) {
    const args: Parameters<typeof wit.nextStep> = [path, roots, known, { ...options, ...bearings }];
    const result = await engine.run(
      { program: "files", name: "nextStep", args, directories },
      bounds,
    );
    if (result.ending.tag !== "ok") {
      const error = aboutImage(result.ending, path, bounds);
      throw error.kind === "unreadable" && cause ? Object.assign(error, { cause }) : error;
    }
    const step = result.ending.val;
    const taken = result.taken ?? (await inTime(take(step, watched)));
    if (Array.isArray(taken)) {
      known.push(...taken);
    } else if (step.tag === "read-file") {
      const root = roots.find((root) => step.val.path.startsWith(`${root}/`)) ?? "/";
      const file = { path: step.val.path, root, size: taken.length };
      return { name: step.val.name, encoding: "bytes", bytes: taken, file };
    }
  }
}
