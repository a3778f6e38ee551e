// Reads inside local directories. It blocks, and so runs on a worker thread.
//
// A path is walked one name at a time, and no link is followed here: it is reported, and the
// component checks where it leads. Node has no `openat`, but on Linux a name under /proc/self/fd/N
// is looked up in the open directory N. So there no rename or swap can lead out of a root.

import fs, { constants, type Dirent, type Stats } from "node:fs";
import { basename, dirname } from "node:path/posix";
import { LeadsToError } from "../remote.js";
import { Found, type Source } from "../source.js";
import type * as wit from "../wasm/wit.js";
import { linkTarget, type Root, split } from "./roots.js";

/** The component considers no more. */
const MAX_ENTRIES = 200_000;
const HANDLES = "/proc/self/fd";
const HAS_HANDLES = process.platform === "linux" && fs.existsSync(HANDLES);
/** Linux's flag for a handle that needs no right to read. */
const O_PATH = 0o10000000;
const PASS_THROUGH = O_PATH | constants.O_DIRECTORY | constants.O_NOFOLLOW;
/** A file may be swapped for a FIFO after it was examined, and opening that must not wait. */
const READ = constants.O_NOFOLLOW | constants.O_NONBLOCK | constants.O_NOCTTY;

/** Holds a directory open, and gives a path to it that no rename can redirect. */
type Pin = (directory: string) => string;

export class Directories implements Source {
  readonly #roots: Root[];

  constructor(roots: Root[]) {
    this.#roots = roots;
  }

  read(path: string, maxBytes: number): Uint8Array<ArrayBuffer> {
    return this.#reach(path, (place, status) => {
      checkFile(path, status, maxBytes);
      const file = fs.openSync(place, READ);
      try {
        const opened = fs.fstatSync(file);
        checkFile(path, opened, maxBytes);
        return readWhole(file, opened.size, maxBytes);
      } finally {
        fs.closeSync(file);
      }
    });
  }

  list(path: string): wit.Entry[] {
    return this.#reach(path, (place, _, pin) => {
      const entries: wit.Entry[] = [];
      const directory = fs.opendirSync(pin(place), { bufferSize: 1024 });
      try {
        while (entries.length < MAX_ENTRIES) {
          const entry = directory.readSync();
          if (!entry) break;
          // Node puts this in the place of bytes that are not Unicode.
          if (!entry.name.includes("\ufffd")) entries.push({ name: entry.name, kind: kind(entry) });
        }
        return entries;
      } finally {
        directory.closeSync();
      }
    });
  }

  /** Gives `use` a way to what is at `path`, which is no link. */
  #reach<T>(path: string, use: (place: string, status: Stats, pin: Pin) => T): T {
    const [root, names] = split(this.#roots, path) ?? fail("EACCES");
    const handles: number[] = [];
    const pin: Pin = (directory) => {
      if (!HAS_HANDLES) return directory;
      const handle = fs.openSync(directory, PASS_THROUGH);
      handles.push(handle);
      return `${HANDLES}/${handle}`;
    };
    try {
      let directory = pin(root.real);
      // The root, or a directory above it, may have been swapped for a link.
      const real = HAS_HANDLES ? fs.readlinkSync(directory) : fs.realpathSync.native(directory);
      if (real !== root.real) fail("ENOENT");
      for (const [index, name] of names.entries()) {
        const place = `${directory}/${name}`;
        const status = fs.lstatSync(place);
        if (status.isSymbolicLink()) {
          const start = linkTarget(
            this.#roots,
            root,
            names.slice(0, index),
            fs.readlinkSync(place),
          );
          throw new LeadsToError([start, ...names.slice(index + 1)].join("/"));
        }
        if (index === names.length - 1) return use(place, status, pin);
        directory = pin(place);
      }
      return use(`${directory}/.`, fs.lstatSync(`${directory}/.`), pin);
    } finally {
      for (const handle of handles) fs.closeSync(handle);
    }
  }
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
function readWhole(file: number, size: number, maxBytes: number) {
  let bytes = new Uint8Array(size + 1);
  let length = 0;
  while (length <= maxBytes) {
    if (length === bytes.length) {
      const larger = new Uint8Array(Math.min(2 * length, maxBytes + 1));
      larger.set(bytes);
      bytes = larger;
    }
    const bytesRead = fs.readSync(file, bytes, length, bytes.length - length, length);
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
