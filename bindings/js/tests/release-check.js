// Installs the package as a user would, and views a file with it outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { CHECKOUT } from "./support/command.js";
import { directory } from "./support/drawings.js";

const { version } = JSON.parse(readFileSync(`${CHECKOUT}package.json`));
const SCRIPT = `import { Sandbox } from "view-image";
  const sandbox = new Sandbox({ roots: ["."] });
  for (const path of ["sample.png", "dot.svg"]) console.log((await sandbox.view(path)).text);`;

/** Gives the directory of the installed package. */
function installAndView(source) {
  const cwd = directory({
    "package.json": "{}",
    "look.mjs": SCRIPT,
    "sample.png": readFileSync(`${CHECKOUT}docs/sample.png`),
    "dot.svg": '<svg xmlns="http://www.w3.org/2000/svg"><circle r="50"/></svg>',
  });
  execFileSync("npm", ["install", "--no-audit", "--no-fund", source], { cwd });
  const said = execFileSync(process.execPath, ["look.mjs"], { cwd, encoding: "utf8" });
  assert.match(said, /PNG 3840x2160, shown at 2000x1125.*\n.*SVG/);
  const packages = readdirSync(`${cwd}/node_modules`).filter((name) => !name.startsWith("."));
  assert.deepEqual(packages, ["view-image"]);
  return `${cwd}/node_modules/view-image`;
}

test("the tarball, which has no script and no native code", () => {
  const installed = installAndView(`${CHECKOUT}dist/view-image-${version}.tgz`);
  assert.equal(JSON.parse(readFileSync(`${installed}/package.json`)).scripts, undefined);
  const files = readdirSync(installed, { recursive: true, withFileTypes: true });
  const names = files.filter((file) => file.isFile()).map(({ name }) => name);
  assert.deepEqual(names.filter((name) => !/\.(js|d\.ts|wasm)$/.test(name)).sort(), [
    "JCO-LICENSE.txt",
    "LICENSE",
    "README.md",
    "THIRD-PARTY-LICENSES.txt",
    "package.json",
  ]);
});

test("a git URL, which builds the last commit", () => {
  installAndView(`git+${pathToFileURL(CHECKOUT)}`);
});
