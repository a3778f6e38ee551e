// The limits on a call, and what a failure costs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import sharp from "sharp";
import { Engine, Sandbox } from "view-image";
import { checkError, checkView } from "../dist/wasm/validate.js";
import { directory, photo, SLOW_SVG, seen, swatch } from "./support/drawings.js";

const MIB = 1 << 20;
const root = directory({
  "red.png": await swatch("red"),
  "slow.svg": SLOW_SVG,
  // Each group is drawn on a layer of its own, which the decoders' estimate does not count.
  "layers.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="1500" height="1500">
    ${'<g opacity="0.9"><rect width="1500" height="1500"/>'.repeat(30)}${"</g>".repeat(30)}</svg>`,
  "interlaced.png": await sharp(await swatch("red", 4000, 4000))
    .png({ progressive: true })
    .toBuffer(),
});

/** With one thread, so that what follows a failure runs where that did. */
const limited = (limits) =>
  new Sandbox({ roots: [root], limits, engine: new Engine({ threads: 1 }) });
const assertWorks = async (sandbox) =>
  assert.equal(await seen((await sandbox.view("red.png")).pictures[0].data), "red 64x48");

test("a long decode leaves the event loop free, and stops at its deadline", async () => {
  const sandbox = limited({ timeoutMs: 1500 });
  let ticks = 0;
  const timer = setInterval(() => ticks++, 10);
  const slow = assert.rejects(sandbox.view("slow.svg"), { kind: "timeout", message: /1500 ms/ });
  await slow.finally(() => clearInterval(timer));
  assert.ok(ticks > 50, `${ticks} ticks`);
  await assertWorks(sandbox);

  // It has really stopped, and is not only abandoned.
  const isQuiet = async () => {
    const before = process.cpuUsage();
    await setTimeout(200);
    return process.cpuUsage(before).user < 10_000;
  };
  for (let tries = 0; !(await isQuiet()); tries++) assert.ok(tries < 50, "a thread is still busy");
});

test("the wait behind a slow image is not counted against the next", async () => {
  const sandbox = limited({ timeoutMs: 1000 });
  const call = { id: "1", name: "view_image", arguments: { paths: ["slow.svg", "red.png"] } };
  const slow = assert.rejects(sandbox.view("slow.svg"), { kind: "timeout" });
  const { replies } = await sandbox.tool("mcp").answer([call]);
  assert.deepEqual([replies[0].shown, replies[0].failed], [1, 1]);
  await slow;
});

test("an image that needs more than the cap is refused", async () => {
  const sandbox = limited({ memoryBytes: 32 * MIB });
  await assert.rejects(sandbox.view("interlaced.png"), { kind: "out-of-memory" });
  await assert.rejects(sandbox.viewBytes(new Uint8Array(40 * MIB)), { kind: "out-of-memory" });
  await assert.rejects(limited({ memoryBytes: 1 }).view("red.png"), { kind: "out-of-memory" });
  await assertWorks(sandbox);
});

test("a decoder that grows past the cap traps, which costs that call only", async () => {
  const sandbox = limited({ memoryBytes: 100 * MIB });
  const trapped = assert.rejects(sandbox.view("layers.svg"), {
    kind: "crashed",
    cause: /unreachable/,
  });
  await Promise.all([trapped, assertWorks(sandbox)]);
  await assertWorks(sandbox);
  assert.equal((await limited({}).view("layers.svg")).pictures.length, 1);
});

test("the guard is under the cap too", async () => {
  const tool = limited({ memoryBytes: 8 * MIB }).tool("openai-chat");
  const request = (content) => JSON.stringify({ messages: [{ role: "user", content }] });
  await assert.rejects(tool.prepare(request("a".repeat(9 * MIB))), { kind: "crashed" });
  assert.equal((await tool.prepare(request("a"))).body, request("a"));
});

test("the pictures of one round are capped together", async () => {
  const root = directory({ "a.png": await photo(400, 400).png().toBuffer() });
  const tool = new Sandbox({ roots: [root], limits: { memoryBytes: 8 * MIB } }).tool("mcp");
  const calls = (count) => Array(count).fill({ id: "1", name: "", arguments: { path: "a.png" } });
  const [{ shown }] = (await tool.answer(calls(1))).replies;
  assert.equal(shown, 1);
  await assert.rejects(tool.answer(calls(400)), { kind: "out-of-memory" });
});

test("limits on files and pixels hold, and so does the deadline on a remote read", async () => {
  await assert.rejects(limited({ fileBytes: 50 }).view("red.png"), { kind: "too-many-bytes" });
  await assert.rejects(limited({ pixels: 50 }).view("red.png"), { kind: "too-many-pixels" });
  const remote = { roots: ["/w"], read: () => new Promise(() => {}) };
  const stuck = new Sandbox({ remote, limits: { timeoutMs: 300 } });
  await assert.rejects(stuck.view("a.png"), { kind: "timeout" });
});

test("of many views at once, few hold their file", async () => {
  const file = await swatch("red");
  let [held, most] = [0, 0];
  const read = async () => {
    most = Math.max(most, ++held);
    return file;
  };
  const sandbox = new Sandbox({ remote: { roots: ["/w"], read } });
  await Promise.all(
    Array.from({ length: 50 }, (_, nth) => sandbox.view(`${nth}.png`).then(() => held--)),
  );
  assert.ok(most <= 10, `${most} files`);
});

test("a decoder's false answer is refused", async () => {
  const view = await limited({}).view("red.png");
  const [picture] = view.pictures;
  const withPicture = (change) => ({ ...view, pictures: [{ ...picture, ...change }] });
  checkView(view);
  for (const [lie, complaint] of [
    [{ ...view, text: "\x1b[2J" }, /control character/],
    [{ ...view, unchanged: true }, /no data/],
    [withPicture({ data: `${picture.data.slice(0, -8)}"},{AAAA` }), /not base64/],
    [withPicture({ data: `${picture.data.slice(0, -8)}AA    AA` }), /not base64/],
    [withPicture({ data: "AAAA" }), /neither PNG nor JPEG/],
    [withPicture({ mime: "image/jpeg" }), /media type/],
    [withPicture({ width: 65 }), /size is false/],
    [withPicture({ page: 2 }), /page/],
    [withPicture({ region: { ...picture.region, x: 1 } }), /region/],
  ]) {
    assert.throws(() => checkView(lie), complaint);
  }
  const twice = { ...view, pictures: [picture, picture] };
  assert.throws(() => checkView(twice, { budget: { pictures: 1 } }), /too many/);
  assert.throws(() => checkError({ kind: { tag: "not-found", val: [] }, message: "" }), /paths/);
});

test("a script waits for its view, and idle threads do not keep it alive", () => {
  const script = `import { Sandbox } from "view-image";
    new Sandbox({ roots: [process.argv[1]] }).view("red.png").then(({ text }) => console.log(text));`;
  const options = { cwd: new URL(".", import.meta.url), encoding: "utf8", timeout: 9000 };
  const args = ["--input-type=module", "--eval", script, root];
  assert.match(execFileSync(process.execPath, args, options), /PNG 64x48/);
});
