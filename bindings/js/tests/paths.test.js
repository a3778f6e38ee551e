// Which files a sandbox reads. The binding opens them itself, so it must confine them itself.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, renameSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { LeadsToError, Sandbox } from "view-image";
import { command } from "./support/command.js";
import { directory, seen, swatch } from "./support/drawings.js";

const [RED, BLUE] = [await swatch("red"), await swatch("blue")];

/** What is red may be seen, and what is blue may not. */
function tree() {
  const top = directory({
    "root/a.png": RED,
    "root/sub/b.png": RED,
    "root/Shot at 9.41\u202fAM.png": RED,
    "root-2/a.png": BLUE,
    "outside/b.png": BLUE,
  });
  const links = {
    "root/near.png": "sub/b.png",
    "root/absolute.png": `${top}/root/a.png`,
    "root/round-trip.png": "../root/a.png",
    "root/folder": "sub",
    "root/out.png": "../outside/b.png",
    "root/door": `${top}/outside`,
    "root/dangling.png": `${top}/outside/none.png`,
    "root/loop.png": "loop.png",
    alias: "root",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, `${top}/${name}`);
  execFileSync("mkfifo", [`${top}/root/pipe.png`]);
  return top;
}

const outcome = (sandbox, path) =>
  sandbox.view(path).then(
    ({ pictures }) => seen(pictures[0].data),
    ({ kind }) => kind,
  );

test("each path comes to what it does in the Rust command", async () => {
  const top = tree();
  const cases = {
    "red 64x48": [
      ...["a.png", "sub/../a.png", "near.png", "absolute.png", "round-trip.png", "folder/b.png"],
      ...[`${top}/root/a.png`, `${top}/alias/a.png`, `file://${top}/root/a.png`],
      "Shot at 9.41 AM.png",
    ],
    "outside-roots": [
      ...["../outside/b.png", "../root-2/a.png", "out.png", "door/b.png", "door/none.png"],
      ...["dangling.png", `${top}/outside/b.png`, `${top}/root-2/a.png`],
    ],
    "not-found": ["b.png", "sub/c.png", "a.png/none"],
    "is-directory": ["sub", "folder"],
    "not-a-file": ["pipe.png"],
    "invalid-path": ["loop.png"],
  };
  const root = `${top}/alias`;
  const sandbox = new Sandbox({ roots: [root] });
  for (const [expected, paths] of Object.entries(cases)) {
    for (const answer of JSON.parse(command(["view", "--json", "--root", root, ...paths]))) {
      assert.equal(await outcome(sandbox, answer.path), expected, answer.path);
      const words = await sandbox.view(answer.path).then(
        ({ text }) => text,
        ({ message }) => message,
      );
      assert.equal(words, answer.text ?? answer.error.message);
    }
  }
});

test("a mount hides where its directory is", async () => {
  const top = tree();
  const sandbox = new Sandbox({ mounts: { "/workspace": `${top}/root` } });
  for (const path of ["/workspace/a.png", "absolute.png", "folder/b.png"]) {
    assert.equal(await outcome(sandbox, path), "red 64x48", path);
  }
  assert.equal(await outcome(sandbox, `${top}/root/a.png`), "outside-roots");
  for (const path of ["out.png", "door/b.png"]) {
    await assert.rejects(sandbox.view(path), (error) => {
      assert.equal(error.kind, "outside-roots");
      return !JSON.stringify([error.message, error.fault]).includes(top);
    });
  }
});

test("with no root, or one that has become a link, nothing is read", async () => {
  const top = tree();
  assert.equal(await outcome(new Sandbox(), `${top}/root/a.png`), "outside-roots");
  assert.throws(() => new Sandbox({ roots: [""] }), /must be a directory/);
  assert.throws(() => new Sandbox({ roots: [`${top}/none`] }), /ENOENT/);
  const sandbox = new Sandbox({ roots: [`${top}/root`] });
  renameSync(`${top}/root`, `${top}/moved`);
  symlinkSync("root-2", `${top}/root`);
  assert.equal(await outcome(sandbox, "a.png"), "not-found");
});

const ON_LINUX = { skip: process.platform !== "linux" };

test("a directory that is swapped for a link meanwhile never leads out", ON_LINUX, async () => {
  const root = `${tree()}/root`;
  const sandbox = new Sandbox({ roots: [root] });
  await sandbox.view("a.png");
  const descriptors = readdirSync("/proc/self/fd").length;
  let timer;
  const swap = () => {
    if (Math.random() < 0.3) {
      renameSync(`${root}/sub`, `${root}/spare`);
      renameSync(`${root}/door`, `${root}/sub`);
      renameSync(`${root}/spare`, `${root}/door`);
    }
    timer = setImmediate(swap);
  };
  swap();
  const outcomes = new Set();
  for (let round = 0; round < 150; round++) outcomes.add(await outcome(sandbox, "sub/b.png"));
  clearImmediate(timer);
  assert.ok(outcomes.has("red 64x48") && outcomes.has("outside-roots"), [...outcomes].join());
  assert.ok(!outcomes.has("blue 64x48"));
  assert.ok(readdirSync("/proc/self/fd").length <= descriptors);
});

test("a remote source is asked only inside its roots", async () => {
  const asked = [];
  const read = async (path) => {
    asked.push(path);
    if (path === "/w/a.png") return RED;
    if (path === "/w/out.png") throw new LeadsToError("/elsewhere/b.png");
    if (path === "/w/broken.png") throw new Error("a secret");
    throw Object.assign(new Error(), { code: "ENOENT" });
  };
  const list = async () => [{ name: "a.png", kind: "file" }];
  const sandbox = new Sandbox({ remote: { roots: ["/w"], read, list } });
  assert.equal(await outcome(sandbox, "a.png"), "red 64x48");
  assert.equal(await outcome(sandbox, "../b.png"), "outside-roots");
  assert.equal(await outcome(sandbox, "out.png"), "outside-roots");
  await assert.rejects(sandbox.view("a.pgn"), { fault: { tag: "not-found", val: ["a.png"] } });
  await assert.rejects(sandbox.view("broken.png"), ({ message }) => !message.includes("secret"));
  assert.deepEqual(
    asked.filter((path) => !path.startsWith("/w/")),
    [],
  );
});

test("a remote's mistakes are not blamed on the image", async () => {
  const sandbox = (remote) => new Sandbox({ remote: { roots: ["/w"], ...remote } });
  const expired = new Error("the token has expired");
  const failing = sandbox({ read: () => Promise.reject(expired) });
  await assert.rejects(failing.view("a.png"), { kind: "unreadable", cause: expired });
  const textual = sandbox({ read: async () => RED.toString("base64") });
  await assert.rejects(textual.view("a.png"), ({ cause }) => /must be bytes/.test(cause));

  const read = () => Promise.reject({ code: "ENOENT" });
  for (const entry of ["b.png", { name: "b.png", kind: "symlink" }]) {
    const listing = sandbox({ read, list: async () => [entry] });
    await assert.rejects(listing.view("a.png"), { kind: "not-found" });
  }
});
