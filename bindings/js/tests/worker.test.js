// The example in workerd, which enforces no limit on memory: so the tests add the memories up.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request as send } from "node:http";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import sharp from "sharp";
import { serve } from "../build/workerd.js";
import { CHECKOUT, command } from "./support/command.js";
import { photo, seen, swatch } from "./support/drawings.js";

const MIB = 1 << 20;
const PREPARE = "/prepare?dialect=anthropic";
const PHOTO = await photo(4032, 3024).jpeg({ quality: 85 }).toBuffer();
const worker = await serve(`${CHECKOUT}examples/worker/index.js`);
after(worker.stop);

async function post(path, body) {
  const response = await fetch(worker.url + path, { method: "POST", body, duplex: "half" });
  const text = await response.text();
  const answer = JSON.parse(text);
  const mib = Number(response.headers.get("linear-memory-bytes")) / MIB;
  assert.ok(mib > 1 && mib <= 100, `${mib} MiB`);
  return { text, answer, mib, outcome: `${response.status} ${answer.error?.kind ?? "ok"}` };
}

function requestWith(files) {
  const image = (file) => ({
    type: "image",
    source: { type: "base64", media_type: "image/jpeg", data: file.toString("base64") },
  });
  return JSON.stringify({ messages: [{ role: "user", content: files.map(image) }] });
}

test("a photo of 12 megapixels takes under 48 MiB", async (context) => {
  const { outcome, answer, mib } = await post("/view", PHOTO);
  context.diagnostic(`${PHOTO.length} bytes: ${mib} MiB`);
  assert.equal(outcome, "200 ok");
  assert.equal(answer.pictures[0].width, 1824);
  assert.ok(mib > PHOTO.length / MIB && mib < 48, `${mib} MiB`);
});

test("a request of 20 MB takes under 80 MiB, with its length declared or not", async (context) => {
  const request = requestWith(Array(Math.ceil(15e6 / PHOTO.length)).fill(PHOTO));
  assert.ok(request.length >= 20e6);
  const expected = command(["prepare", "--dialect", "anthropic"], request).trimEnd();
  for (const body of [request, new Blob([request]).stream()]) {
    const { outcome, text, mib } = await post(PREPARE, body);
    context.diagnostic(`${request.length} bytes: ${mib} MiB`);
    assert.equal(outcome, "200 ok");
    assert.ok(text === expected);
    assert.ok(mib > request.length / MIB && mib < 80, `${mib} MiB`);
  }
});

test("what would not fit is refused with 413, and the next request is served", async () => {
  const interlaced = await sharp(await swatch("red", 6000, 6000))
    .png({ progressive: true })
    .toBuffer();
  assert.equal((await post("/view", interlaced)).outcome, "413 out-of-memory");
  assert.equal((await post(PREPARE, requestWith([interlaced]))).outcome, "413 out-of-memory");
  const text = JSON.stringify({ messages: [{ role: "user", content: "word ".repeat(5e6) }] });
  assert.equal((await post(PREPARE, text)).outcome, "413 out-of-memory");
  assert.equal((await post("/view", await swatch("red"))).outcome, "200 ok");
});

test("a body over the limit is refused without waiting for its end", async () => {
  for (const [headers, start] of [
    [{ "content-length": 1 << 30 }, Buffer.alloc(1)],
    [{}, Buffer.alloc(32 * MIB + 1)],
  ]) {
    const request = send(`${worker.url}/view`, { method: "POST", headers, agent: false });
    request.write(start);
    const [response] = await once(request, "response");
    assert.equal(response.statusCode, 413);
    assert.equal((await json(response)).error.kind, "too-many-bytes");
    request.destroy();
  }
  assert.equal((await post("/view", Buffer.alloc(32 * MIB))).outcome, "415 not-an-image");
});

test("errors are the handler's, with its status and headers", async () => {
  assert.equal((await post("/view")).outcome, "400 empty");
  assert.equal((await post("/view?size=1", "x")).outcome, "400 invalid-options");
  assert.equal((await post(PREPARE, "[")).outcome, "400 invalid-request");
  assert.equal((await post("/other", "x")).outcome, "404 no-such-route");
  assert.equal((await post("/view?page=2", PHOTO)).outcome, "422 no-such-page");
  const { status, headers } = await fetch(`${worker.url}/view`);
  assert.equal(status, 405);
  assert.deepEqual(
    [headers.get("allow"), headers.get("content-type")],
    ["POST", "application/json"],
  );
});

test("requests that overlap each get their own picture", async () => {
  const colours = ["red", "green", "blue", "green", "red", "blue"];
  const look = async (colour) =>
    (await post("/view", await swatch(colour))).answer.pictures[0].data;
  const pictures = await Promise.all(colours.map((colour) => look(colour).then(seen)));
  assert.deepEqual(
    pictures,
    colours.map((colour) => `${colour} 64x48`),
  );
});

test("a trap is a 500 for that request only", async (context) => {
  const { url, stop } = await serve(`${CHECKOUT}bindings/js/tests/support/cramped-worker.js`);
  context.after(stop);
  const view = (body) => fetch(`${url}/view`, { method: "POST", body });
  const failed = await view(Buffer.alloc(9 * MIB));
  assert.deepEqual([failed.status, (await failed.json()).error.kind], [500, "crashed"]);
  const { pictures } = await (await view(await swatch("red"))).json();
  assert.equal(await seen(pictures[0].data), "red 64x48");
});
