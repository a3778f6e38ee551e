// Node and workerd answer as the Rust command does, byte for byte.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { Sandbox } from "view-image";
import { serve } from "../build/workerd.js";
import { CHECKOUT, command } from "./support/command.js";
import { directory, photo } from "./support/drawings.js";

const fixture = (name) => readFileSync(`${CHECKOUT}tests/src/fixtures/${name}`);
const COMMON = {
  "screen.png": readFileSync(`${CHECKOUT}docs/sample.png`),
  "turned.jpg": await photo(2600, 1900).withMetadata({ orientation: 6 }).jpeg().toBuffer(),
  "p3.jpg": await photo(900, 600).withIccProfile("p3").jpeg({ progressive: true }).toBuffer(),
  "tall.png": await photo(500, 4500).png().toBuffer(),
  "faint.png": await photo(300, 200).ensureAlpha(0.5).png().toBuffer(),
  "lossy.webp": await photo(700, 500).webp().toBuffer(),
  "still.gif": await photo(200, 100).gif().toBuffer(),
  "notes.png": "not an image",
};
const HEAVY = {
  "grid.heic": fixture("quarters/grid.heic"),
  "pq.avif": fixture("quarters/pq.avif"),
  "lossy.jxl": fixture("quarters/lossy.jxl"),
  "words.svg": '<svg xmlns="http://www.w3.org/2000/svg"><text y="20">Words</text></svg>',
};
const FILES = { ...COMMON, ...HEAVY };
const root = directory(FILES);
const sandbox = new Sandbox({ roots: [root] });
const handler = await serve(`${CHECKOUT}examples/worker/index.js`);
const library = await serve(`${CHECKOUT}bindings/js/tests/support/library-worker.js`);
after(() => Promise.all([handler.stop(), library.stop()]));

const digest = (text) => createHash("sha256").update(text).digest("hex");
const essence = ({ text, source, pictures, error }) =>
  error
    ? { kind: error.kind, message: error.message }
    : { text, source, pictures: pictures.map(({ data, tokens }) => [digest(data), tokens]) };
const post = (url, body) => fetch(url, { method: "POST", body });

const CASES = [
  ...Object.keys(FILES).map((path) => [path, {}, {}]),
  [
    "turned.jpg",
    { profile: "claude", maxSide: 700, region: { x: 10, y: 20, width: 1500, height: 900 } },
    { profile: "claude", "max-side": "700", region: "10,20,1500,900" },
  ],
];

for (const [path, options, words] of CASES) {
  test(`${path} ${new URLSearchParams(words)}`, async () => {
    const flags = Object.entries(words).flatMap(([name, value]) => [`--${name}`, value]);
    const [answer] = JSON.parse(command(["view", "--json", "--root", root, ...flags, path]));
    assert.equal(answer.pictures?.length > 0, path !== "notes.png");
    const expected = essence(answer);

    const inNode = await sandbox.view(path, options).catch((error) => ({ error }));
    assert.deepEqual(essence(inNode), expected);
    for (const url of [
      `${handler.url}/view?${new URLSearchParams({ name: path, ...words })}`,
      `${library.url}/?${new URLSearchParams({ call: JSON.stringify({ path, ...options }) })}`,
    ]) {
      const inWorkerd = essence(await (await post(url, FILES[path])).json());
      if (path in HEAVY) assert.equal(inWorkerd.kind, "needs-full-decoders");
      else assert.deepEqual(inWorkerd, expected);
    }
  });
}

test("prepare", async () => {
  const image = (file) => ({
    type: "image",
    source: { type: "base64", media_type: "image/gif", data: Buffer.from(file).toString("base64") },
  });
  // Text of several bytes a character, since spans count bytes.
  const content = [{ type: "text", text: "日本語 🖼️" }, ...Object.values(COMMON).map(image)];
  const request = JSON.stringify({
    model: "claude-opus-4-7",
    messages: [{ role: "user", content }],
  });
  const expected = command(["prepare", "--dialect", "anthropic"], request).trimEnd();
  assert.notEqual(digest(expected), digest(request));

  assert.equal(digest((await sandbox.tool("anthropic").prepare(request)).body), digest(expected));
  const response = await post(`${handler.url}/prepare?dialect=anthropic`, request);
  assert.equal(digest(await response.text()), digest(expected));
});

test("prepare in workerd, with an image as bytes", async () => {
  const file = COMMON["turned.jpg"];
  const messages = [{ role: "user", content: "", images: [file.toString("base64")] }];
  const expected = command(["prepare", "--dialect", "ollama"], JSON.stringify({ messages }));
  const response = await post(`${library.url}/prepare`, file);
  assert.equal(digest(await response.text()), digest(expected.trimEnd()));
});
