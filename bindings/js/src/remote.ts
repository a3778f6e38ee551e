// Files in a container or on another machine.

import { copyOfBytes, invalid } from "./options.js";
import type { Tree } from "./search.js";
import type * as wit from "./wasm/wit.js";

/**
 * Hands over files. It is given only absolute paths inside its roots, free of `.` and `..`. The rest
 * of a path is the model's text, so never put one in a shell command unquoted.
 *
 * The model is told of errors whose `code` is `ENOENT`, `EISDIR` or `EACCES`. Of any other it learns
 * only that there was one, which is then the `cause` of the view's error.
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
  const list = remote.list?.bind(remote);
  return {
    roots: remote.roots.map(rootName),
    bearings,
    remote: {
      read: async (path, maxBytes) => copyOfBytes("a file", await remote.read(path, maxBytes)),
      list: list && (async (path) => (await list(path)).map(entryOf)),
    },
  };
}

/** `link` also stands for a kind that is not known. */
function entryOf({ name, kind }: wit.Entry): wit.Entry {
  if (typeof name !== "string") throw invalid("an entry's name", "a string", name);
  return { name, kind: ["file", "directory", "other"].includes(kind) ? kind : "link" };
}
