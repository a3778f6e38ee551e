// The package as an app holds it: moved, or with a file left out by a bundler.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { test } from "node:test";
import { CHECKOUT } from "./support/command.js";
import { directory, swatch } from "./support/drawings.js";

const [, EXAMPLE] = readFileSync(`${CHECKOUT}docs/bindings.md`, "utf8").match(/```js\n(.*?)```/s);

/** Runs the manual's first example in a new app, whose copy of the package may lack something. */
async function runApp(lacking) {
  const cwd = directory({ "app.mjs": EXAMPLE, "chart.png": await swatch("red") });
  const copy = `${cwd}/node_modules/view-image`;
  cpSync(new URL("../node_modules/view-image", import.meta.url), copy, { recursive: true });
  if (lacking) rmSync(`${copy}/bindings/js/dist/${lacking}`, { recursive: true });
  return spawnSync(process.execPath, ["app.mjs"], { cwd, encoding: "utf8" });
}

test("the manual's example runs on a moved copy of the package", async () => {
  const { status, stdout, stderr } = await runApp();
  assert.equal(status, 0, stderr);
  assert.match(stdout, /PNG 64x48.* image\/png/);
});

test("a file that is missing from the package is named", async () => {
  for (const [lacking, name] of [
    ["generated/cores", /generated\/cores\/.*\.wasm/],
    ["node/thread-main.js", /thread-main\.js/],
  ]) {
    const { status, stderr } = await runApp(lacking);
    assert.equal(status, 1);
    assert.match(stderr, name);
  }
});
