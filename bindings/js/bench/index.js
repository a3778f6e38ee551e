// Times the binding beside sharp, and beside the time that it spends inside the components.
//
// The files are those of the main benchmark, in VIEW_IMAGE_CORPUS, or else two that are drawn.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { setTimeout } from "node:timers/promises";
import { setEnvironmentData } from "node:worker_threads";
import sharp from "sharp";
import { Engine, Sandbox } from "view-image";
import { CHECKOUT } from "../tests/support/command.js";
import { directory, photo } from "../tests/support/drawings.js";

const WARM_UP = 3;
const ROUNDS = 5;
/** So that neither side is timed while the other tidies up. */
const PAUSE_MS = 20;
const MAX_SIDE = 1568;
/** As in the main benchmark, it only caps the sides. */
const profile = JSON.stringify({
  max_side: MAX_SIDE,
  min_side: 1,
  max_aspect: MAX_SIDE,
  max_bytes: 2 ** 32 - 1,
  high: {},
});

const clock = new BigInt64Array(new SharedArrayBuffer(8));
setEnvironmentData("clock", clock);
process.env.NODE_OPTIONS = `--require "${import.meta.dirname}/clock.cjs"`;
sharp.cache(false);
// With glibc's allocator, sharp would otherwise keep to one thread.
sharp.concurrency(availableParallelism());

async function time(work) {
  await setTimeout(PAUSE_MS);
  const start = performance.now();
  await work();
  const total = performance.now() - start;
  return { total, inside: Number(Atomics.exchange(clock, 0, 0n)) / 1e6 };
}

async function compare(name, ours, theirs) {
  const runs = [];
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    runs.push({ ...(await time(ours)), peer: (await time(theirs)).total });
  }
  const [{ total, inside }] = runs.slice(WARM_UP).sort((one, other) => one.total - other.total);
  if (inside === 0) throw new Error("the worker threads did not load the clock");
  const peer = Math.min(...runs.slice(WARM_UP).map((run) => run.peer));
  const isWithin = total - inside <= inside / 10 + 2;
  const times = [total, inside, total - inside].map((ms) => ms.toFixed(1)).join(" | ");
  console.log(`| ${name} | ${times} | ${isWithin ? "yes" : "**no**"} | ${peer.toFixed(1)} |`);
  return { total, peer, isWithin };
}

/** As in the main benchmark: JPEG 85 or PNG, and a file that fits is passed on once it decodes. */
async function withSharp(file, { format, width, height, orientation = 1, hasAlpha }) {
  const image = sharp(file);
  if (Math.max(width, height) <= MAX_SIDE && orientation === 1) {
    await image.raw().toBuffer();
    return file.toString("base64");
  }
  image.autoOrient().resize(MAX_SIDE, MAX_SIDE, { fit: "inside", withoutEnlargement: true });
  const isLossy = ["jpeg", "webp"].includes(format) && !hasAlpha;
  return (await (isLossy ? image.jpeg({ quality: 85 }) : image.png()).toBuffer()).toString(
    "base64",
  );
}

async function corpus() {
  const given = process.env.VIEW_IMAGE_CORPUS;
  if (given) return existsSync(`${given}/work`) ? `${given}/work` : given;
  return directory({
    "screenshot.png": readFileSync(`${CHECKOUT}docs/sample.png`),
    "photo.jpg": await photo(4032, 3024).jpeg().toBuffer(),
  });
}

const root = await corpus();
// One call at a time, so that their times add up. Each input is hashed as usual, which for a new
// one is after the answer, and none is kept.
const engine = new Engine({ threads: 1, cacheBytes: 1 });
const sandbox = new Sandbox({ roots: [root], profile, engine });

console.log("| | Node, ms | In the components | Added | Within 10% + 2 ms | sharp |");
console.log("|---|--:|--:|--:|---|--:|");
const rows = [];
for (const name of readdirSync(root).filter((name) => /\.(gif|jpe?g|png|webp)$/i.test(name))) {
  const path = `${root}/${name}`;
  const facts = await sharp(path).metadata();
  const ours = () => sandbox.view(name, { page: 1, maxPictures: 1 });
  rows.push(await compare(name, ours, () => withSharp(readFileSync(path), facts)));
}

const shot = (nth) =>
  sharp(`${CHECKOUT}docs/sample.png`)
    .extract({ left: nth, top: 0, width: 2560, height: 1440 })
    .toBuffer();
const shots = [];
for (let nth = 0; nth < 10; nth++) shots.push(await shot(nth));
const urlOf = (base64) => ({ url: `data:image/png;base64,${base64}` });
const content = shots.map((file) => ({
  type: "image_url",
  image_url: urlOf(file.toString("base64")),
}));
const request = JSON.stringify({ messages: [{ role: "user", content }] });
const tool = sandbox.tool("openai-chat");
await compare(
  "`prepare`, 10 PNGs of 2560x1440",
  () => tool.prepare(request),
  async () => {
    const parsed = JSON.parse(request);
    for (const part of parsed.messages[0].content) {
      const file = Buffer.from(part.image_url.url.split(",")[1], "base64");
      part.image_url = urlOf(await withSharp(file, await sharp(file).metadata()));
    }
    return JSON.stringify(parsed);
  },
);

const logs = rows.filter(({ peer }) => peer > 2).map(({ peer, total }) => Math.log(peer / total));
const mean = Math.exp(logs.reduce((sum, log) => sum + log, 0) / logs.length);
console.log(
  `\nWithin the budget: ${rows.filter((row) => row.isWithin).length} of ${rows.length} files.`,
);
console.log(
  `sharp's time over ours: ${mean.toFixed(2)}, as a geometric mean of the ${logs.length} files on ` +
    "which it takes over 2 ms.",
);
