// Reads inside local directories.
//
// A path is walked one name at a time, and no link is followed here: it is reported, and the
// component checks where it leads. Node has no `openat`, but on Linux a name under /proc/self/fd/N
// is looked up in the open directory N. So there no rename or swap can lead out of a root.

import { constants, type Dirent, existsSync, type Stats } from "node:fs";
import { type FileHandle, lstat, open, opendir, readlink, realpath } from "node:fs/promises";
import { basename, dirname } from "node:path/posix";
import type { DirectoryOptions } from "../platform.js";
import { LeadsToError } from "../remote.js";
import { Found, type Tree } from "../search.js";
import type * as wit from "../wasm/wit.js";
import { Roots } from "./roots.js";

/** The component considers no more. */
const MAX_ENTRIES = 200_000;
const HANDLES = "/proc/self/fd";
const HAS_HANDLES = process.platform === "linux" && existsSync(HANDLES);
/** Linux's flag for a handle that needs no right to read. */
const O_PATH = 0o10000000;
const PASS_THROUGH = O_PATH | constants.O_DIRECTORY | constants.O_NOFOLLOW;
/** A file may be swapped for a FIFO after it was examined, and opening that must not wait. */
const READ = constants.O_NOFOLLOW | constants.O_NONBLOCK | constants.O_NOCTTY;

/** Holds a directory open, and gives a path to it that no rename can redirect. */
type Pin = (directory: string) => Promise<string>;

export class Directories implements Tree {
  readonly roots: string[];
  readonly bearings: Tree["bearings"];
  readonly #roots: Roots;

  constructor(options: DirectoryOptions) {
    this.#roots = new Roots(options);
    this.roots = this.#roots.all.map((root) => root.name);
    this.bearings = this.#roots.bearings;
  }

  read(path: string, maxBytes: number): Promise<Uint8Array<ArrayBuffer>> {
    return this.#reach(path, async (place, status) => {
      checkFile(path, status, maxBytes);
      const file = await open(place, READ);
      try {
        const opened = await file.stat();
        checkFile(path, opened, maxBytes);
        return await readWhole(file, opened.size, maxBytes);
      } finally {
        release(file);
      }
    });
  }

  list(path: string): Promise<wit.Entry[]> {
    return this.#reach(path, async (place, _, pin) => {
      const entries: wit.Entry[] = [];
      for await (const entry of await opendir(await pin(place), { bufferSize: 1024 })) {
        // Node puts this in the place of bytes that are not Unicode.
        if (!entry.name.includes("\ufffd")) entries.push({ name: entry.name, kind: kind(entry) });
        if (entries.length === MAX_ENTRIES) break;
      }
      return entries;
    });
  }

  /** Gives `use` a way to what is at `path`, which is no link. */
  async #reach<T>(path: string, use: (place: string, status: Stats, pin: Pin) => Promise<T>) {
    const [root, names] = this.#roots.split(path) ?? fail("EACCES");
    const handles: FileHandle[] = [];
    const pin: Pin = async (directory) => {
      if (!HAS_HANDLES) return directory;
      const handle = await open(directory, PASS_THROUGH);
      handles.push(handle);
      return `${HANDLES}/${handle.fd}`;
    };
    try {
      let directory = await pin(root.real);
      // The root, or a directory above it, may have been swapped for a link.
      if ((await realpath(directory)) !== root.real) fail("ENOENT");
      for (const [index, name] of names.entries()) {
        const place = `${directory}/${name}`;
        const status = await lstat(place);
        if (status.isSymbolicLink()) {
          const start = this.#roots.linkTarget(root, names.slice(0, index), await readlink(place));
          throw new LeadsToError([start, ...names.slice(index + 1)].join("/"));
        }
        if (index === names.length - 1) return await use(place, status, pin);
        directory = await pin(place);
      }
      return await use(`${directory}/.`, await lstat(`${directory}/.`), pin);
    } finally {
      handles.forEach(release);
    }
  }
}

/** Nothing was written, so nobody waits for this. */
function release(handle: FileHandle): void {
  handle.close().catch(() => {});
}

function fail(code: string): never {
  throw Object.assign(new Error(code), { code });
}

function checkFile(path: string, status: Stats, maxBytes: number): void {
  if (status.isDirectory()) fail("EISDIR");
  if (!status.isFile()) {
    // Only a listing can tell the component of such a thing.
    const entry = { name: basename(path), kind: "other" } as const;
    throw new Found(dirname(path), { tag: "entries", val: [entry] });
  }
  if (status.size > maxBytes) throw new Found(path, { tag: "too-large", val: BigInt(status.size) });
}

/** Stops soon after `maxBytes`, however long the file turns out to be. */
async function readWhole(file: FileHandle, size: number, maxBytes: number) {
  let bytes = new Uint8Array(size + 1);
  let length = 0;
  while (length <= maxBytes) {
    if (length === bytes.length) {
      const larger = new Uint8Array(Math.min(2 * length, maxBytes + 1));
      larger.set(bytes);
      bytes = larger;
    }
    const { bytesRead } = await file.read(bytes, length, bytes.length - length, length);
    length += bytesRead;
    // With room for one byte more, exactly `size` is the end.
    if (bytesRead === 0 || length === size) break;
  }
  return bytes.subarray(0, length);
}

function kind(entry: Dirent): wit.Entry["kind"] {
  if (entry.isSymbolicLink()) return "link";
  if (entry.isDirectory()) return "directory";
  return entry.isFile() ? "file" : "other";
}
