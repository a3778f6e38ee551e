// Files in a container or on another machine.

import { invalid } from "./options.js";
import type { Tree } from "./search.js";
import type * as wit from "./wasm/wit.js";

/**
 * Hands over files. It is given only absolute paths inside its roots, free of `.` and `..`. The rest
 * of a path is the model's text, so never put one in a shell command unquoted.
 *
 * The model is told of errors whose `code` is `ENOENT`, `EISDIR` or `EACCES`. Of any other it learns
 * only that there was one.
 */
export interface Remote {
  /** Real absolute paths on the other side. */
  roots: string[];
  /** The file's bytes. More than `maxBytes` are refused, so the reading may stop after that. */
  read(path: string, maxBytes: number): Promise<Uint8Array>;
  /** Without this, there are no look-alike names, close matches or lists of images. */
  list?(path: string): Promise<wit.Entry[]>;
}

/**
 * Thrown by a {@link Remote} for a path that goes through symbolic links. `target` is then checked
 * against the roots. A source that follows links without saying so must confine them itself.
 */
export class LeadsToError extends Error {
  readonly target: string;

  constructor(target: string) {
    super("the path goes through a symbolic link");
    this.target = target;
  }
}

/** @internal */
export function rootName(name: string): string {
  const segments = String(name).split("/");
  if (segments[0] !== "" || name === "" || name.includes("\0") || segments.includes("..")) {
    throw invalid("a root's name", 'an absolute path without "..", such as "/workspace"', name);
  }
  return `/${segments.filter((segment) => segment && segment !== ".").join("/")}`;
}

/** @internal */
export function remoteTree(remote: Remote, bearings: Tree["bearings"]): Tree {
  return {
    roots: remote.roots.map(rootName),
    bearings,
    remote: {
      // A copy, since the engine takes the bytes away.
      read: async (path, maxBytes) => new Uint8Array(await remote.read(path, maxBytes)),
      list: remote.list?.bind(remote),
    },
  };
}
