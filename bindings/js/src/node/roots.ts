// Translates this machine's paths into the names that a sandbox sees.

import { existsSync, lstatSync, opendirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { quote, ViewError } from "../errors.js";
import { invalid } from "../options.js";
import type { DirectoryOptions } from "../platform.js";
import { rootName } from "../remote.js";
import type { Tree } from "../search.js";
import type * as wit from "../wasm/wit.js";

/** The two absolute paths of a directory. */
interface Place {
  /** As the user would write it, perhaps through symbolic links. */
  given: string;
  real: string;
}

export interface Root extends Place {
  name: string;
  isMount: boolean;
}

export class Roots {
  readonly all: Root[] = [];
  readonly bearings: Tree["bearings"];
  readonly #aliases: wit.Alias[] = [];

  constructor({ roots = [], mounts = {}, home, workingDirectory }: DirectoryOptions) {
    if (!Array.isArray(roots)) throw invalid("roots", "an array", roots);
    for (const path of roots) this.#add(path);
    for (const [name, path] of Object.entries(mounts)) this.#add(path, rootName(name));

    const showsHostPaths = roots.length > 0;
    // These grant nothing, so one that does not exist only goes unused.
    const name = (path: string | undefined) => {
      if (path === undefined || !existsSync(path)) return undefined;
      const place = find(path);
      return (
        mountedName(this.all, place.real) ?? (showsHostPaths ? this.#expose(place) : undefined)
      );
    };
    this.bearings = {
      home: name(home ?? (showsHostPaths ? homedir() : undefined)),
      workingDirectory: name(workingDirectory),
      aliases: this.#aliases,
    };
  }

  #add(path: string, mount?: string): void {
    // An unset variable must not grant the working directory.
    if (typeof path !== "string" || path === "") throw invalid("a root", "a directory", path);
    const place = find(path);
    opendirSync(place.real).closeSync();
    const name = mount ?? this.#expose(place);
    const twin = this.all.find((root) => root.name === name);
    if (twin && twin.real !== place.real) {
      throw new ViewError("invalid-options", `two different directories are called ${quote(name)}`);
    }
    if (!twin) this.all.push({ ...place, name, isMount: mount !== undefined });
  }

  /** The name of a directory that goes by its own path. The links on the way become aliases. */
  #expose({ given, real }: Place): string {
    for (let path = given; given !== real && path !== dirname(path); path = dirname(path)) {
      if (lstatSync(path).isSymbolicLink()) {
        this.#aliases.push({
          path: guestPath(join(realpathSync.native(dirname(path)), basename(path))),
          target: guestPath(realpathSync.native(path)),
        });
      }
    }
    return guestPath(real);
  }
}

/** The innermost root that holds `path`, and the names that lead from it. */
export function split(all: Root[], path: string): [Root, string[]] | undefined {
  const names = segments(path);
  const holders = all
    .map((root) => ({ root, prefix: segments(root.name) }))
    .filter(({ prefix }) => prefix.every((name, index) => name === names[index]))
    .sort((one, other) => other.prefix.length - one.prefix.length);
  const isPlain = names.every((name) => name !== ".." && !name.includes(sep));
  return holders[0] && isPlain
    ? [holders[0].root, names.slice(holders[0].prefix.length)]
    : undefined;
}

/** Where a link in `directory` leads. It goes by the text, and looks at nothing. */
export function linkTarget(all: Root[], root: Root, directory: string[], target: string): string {
  const asWritten = isAbsolute(target)
    ? guestPath(target)
    : `/${[...segments(root.name), ...directory, target.replaceAll(sep, "/")].join("/")}`;
  const onHost = resolve(root.real, ...directory, target);
  if (!isAbsolute(target) && inside(root.real, onHost) !== undefined) return asWritten;
  const isExposed = all.some((it) => !it.isMount && inside(it.real, onHost) !== undefined);
  // Else it may go through an alias, or have been made in a container with the same mounts.
  return mountedName(all, onHost) ?? (isExposed && root.isMount ? guestPath(onHost) : asWritten);
}

function mountedName(all: Root[], path: string): string | undefined {
  const [nearest] = all
    .filter((root) => root.isMount)
    .flatMap(({ name, real, given }) => [real, given].map((at) => [name, inside(at, path)]))
    .filter((pair): pair is [string, string] => pair[1] !== undefined)
    .sort(([, one], [, other]) => one.length - other.length);
  return nearest && `/${segments(nearest.join("/").replaceAll(sep, "/")).join("/")}`;
}

function find(path: string): Place {
  const real = realpathSync.native(path);
  // A shell that entered the working directory through a link keeps that path in `$PWD`.
  const spellings = [resolve(process.env.PWD ?? "", path), resolve(path)];
  const given = spellings.find((it) => existsSync(it) && realpathSync.native(it) === real);
  return { given: given ?? real, real };
}

function segments(path: string): string[] {
  return path.split("/").filter(Boolean);
}

/** The way from `directory` to `path`, if it holds that. */
function inside(directory: string, path: string): string | undefined {
  const way = relative(directory, path);
  return way.split(sep)[0] === ".." || isAbsolute(way) ? undefined : way;
}

/** On Windows `C:\a` becomes `/c/a`. */
function guestPath(path: string): string {
  if (sep === "/") return path;
  const drive = (_: string, letter: string) => `/${letter.toLowerCase()}`;
  return `/${segments(path.replace(/^([a-z]):/i, drive).replaceAll(sep, "/")).join("/")}`;
}
