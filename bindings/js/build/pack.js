// Writes the two packages into the given directory, each as a directory and as a tarball.

import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const checkout = join(import.meta.dirname, "../../..");
const out = process.argv[2];

// Its one script is for installing from git.
const { scripts: _, ...library } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
// Xpert loads a plugin by its package's name alone.
const plugin = {
  ...library,
  name: "view-image-xpert",
  description: "The view-image middleware, as a plugin for Xpert",
  exports: { ".": library.exports["./xpert"], "./package.json": "./package.json" },
};

rmSync(out, { recursive: true, force: true });
for (const manifest of [library, plugin]) {
  const directory = join(out, manifest.name);
  for (const path of [...manifest.files, "LICENSE"]) {
    cpSync(join(checkout, path), join(directory, path), { recursive: true });
  }
  cpSync(join(checkout, "docs/bindings.md"), join(directory, "README.md"));
  writeFileSync(join(directory, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  execFileSync("npm", ["pack", "--loglevel=error", "--pack-destination", ".."], { cwd: directory });
}
