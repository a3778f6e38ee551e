// Views, the tool and the guard, as a user calls them.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Sandbox, ViewError } from "view-image";
import { directory, seen, swatch } from "./support/drawings.js";
import { picturesIn } from "./support/scripted-model.js";

const [RED, GREEN] = [await swatch("red"), await swatch("green")];
const sandbox = new Sandbox({ roots: [directory({ "red.png": RED })] });

test("bytes may be any view of a buffer, and stay the caller's", async () => {
  const inside = Buffer.concat([Buffer.from("pad"), RED]).subarray(3);
  for (const bytes of [inside, new Uint8Array(RED), new Uint8Array(RED).buffer]) {
    const { text, pictures } = await sandbox.viewBytes(bytes, { name: "upload" });
    assert.match(text, /^"upload"/);
    assert.equal(await seen(pictures[0].data), "red 64x48");
    assert.deepEqual(Buffer.from(bytes), RED);
  }
});

test("neither a changed file nor a changed view makes the cache wrong", async () => {
  const root = directory({ "a.png": RED });
  const own = new Sandbox({ roots: [root] });
  (await own.view("a.png")).pictures[0].data = "";
  // A new view is stored just after it is answered.
  await setTimeout(100);
  (await own.view("a.png")).pictures[0].data = "";
  assert.equal(await seen((await own.view("a.png")).pictures[0].data), "red 64x48");
  writeFileSync(`${root}/a.png`, GREEN);
  assert.equal(await seen((await own.view("a.png")).pictures[0].data), "green 64x48");
});

test("a wrong option is named, and never wrapped or ignored", async () => {
  for (const [options, complaint] of [
    [{ maxSide: -1 }, /maxSide must be/],
    [{ page: 1.5 }, /page must be/],
    [{ max_side: 100 }, /no option "max_side"/],
    [{ detail: "max" }, /low, high, original/],
    [{ region: { x: 0, y: 0, width: 5 } }, /region\.height/],
    [{ profile: '{"sides": 1}' }, /sides/],
  ]) {
    const expected = { constructor: ViewError, kind: "invalid-options", message: complaint };
    await assert.rejects(sandbox.view("red.png", options), expected);
  }
  assert.throws(() => new Sandbox({ limits: { timeout: 1 } }), /no option "timeout"/);
  assert.throws(() => new Sandbox("/workspace"), /as an object/);
  await assert.rejects(sandbox.tool("mcp").answer([{ id: 1, arguments: {} }]), /id must be/);
  assert.throws(() => sandbox.tool("claude"), /dialect must be/);
  assert.throws(() => sandbox.tool("mcp", { name: "a b" }), /tool's name/);
});

test("a round is answered in order, with other tools' images lifted", async () => {
  const { messages, replies, files } = await sandbox.tool("openai-chat").answer([
    { id: "1", name: "view_image", arguments: '{"paths": ["red.png", "none.png"]}' },
    { id: "2", name: "shoot", output: `Got data:image/png;base64,${GREEN.toString("base64")}` },
    { id: "3", name: "view_image", arguments: "{" },
  ]);
  assert.deepEqual(
    messages.map((it) => it.tool_call_id ?? it.role),
    ["1", "2", "3", "user"],
  );
  assert.deepEqual(await picturesIn(messages), ["red 64x48", "green 64x48"]);
  assert.deepEqual(
    replies.map(({ isError }) => isError),
    [false, false, true],
  );
  assert.equal(await seen(replies[1].parts.at(-1).picture.data), "green 64x48");
  assert.deepEqual(
    files.map(({ path, file }) => [path, file.size]),
    [["red.png", RED.length]],
  );
});

test("the guard reports what it changed, and refuses what is no request", async () => {
  const tool = sandbox.tool("openai-chat");
  const image_url = { url: `data:image/jpeg;base64,${RED.toString("base64")}` };
  const messages = [{ role: "user", content: [{ type: "image_url", image_url }] }];
  const { body, report } = await tool.prepare({ model: "gpt-4o", messages });
  assert.match(body, /data:image\/png;base64,/);
  assert.deepEqual([report.profile, report.images, report.imageTokens], ["gpt-4o", 1, 255]);
  assert.equal(report.changes[0].action, "relabelled");
  await assert.rejects(tool.prepare({ input: [] }), { kind: "invalid-request" });
});

test("a request may be bytes, or hold an image as bytes", async () => {
  const tool = sandbox.tool("bedrock");
  const request = (bytes) => ({
    messages: [{ role: "user", content: [{ image: { format: "png", source: { bytes } } }] }],
  });
  const wire = JSON.stringify(request(RED.toString("base64")));
  for (const given of [request(RED), request(new Uint8Array(RED)), Buffer.from(wire)]) {
    assert.equal((await tool.prepare(given)).body, wire);
  }
});

test("a tool knows its sizes, and what will keep it from working", async () => {
  const { canvas } = await sandbox.tool("mcp").fit({ width: 3840, height: 2160 });
  assert.deepEqual(canvas, { width: 2000, height: 1125 });
  assert.deepEqual(await sandbox.tool("mcp").warnings(), []);
  const warnings = await new Sandbox({ profile: "text-only" }).tool("mcp").warnings();
  assert.match(warnings.join(), /no root.*cannot see/);
});
