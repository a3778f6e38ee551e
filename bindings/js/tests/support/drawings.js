// Images that the tests draw, encoded and decoded by sharp, which shares no code with ours.

import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import sharp from "sharp";

export const COLOURS = { red: [255, 0, 0], green: [0, 255, 0], blue: [0, 0, 255] };

export function swatch(colour, width = 64, height = 48) {
  const [r, g, b] = COLOURS[colour];
  const create = { width, height, channels: 3, background: { r, g, b } };
  return sharp({ create }).png().toBuffer();
}

/** Gradients with grain, which compress about as a photo does. */
export function photo(width, height, seed = 1) {
  const pixels = Buffer.alloc(width * height * 3);
  for (let at = 0, state = seed; at < width * height; at++) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    const grain = state >>> 27;
    pixels[3 * at] = ((at % width) * 200) / width + grain;
    pixels[3 * at + 1] = (at * 200) / (width * height) + grain;
    pixels[3 * at + 2] = 90 + grain;
  }
  return sharp(pixels, { raw: { width, height, channels: 3 } });
}

/** A drawing that takes minutes. */
export const SLOW_SVG = `<svg xmlns="http://www.w3.org/2000/svg" width="1500" height="1500">
  <filter id="f"><feTurbulence baseFrequency="0.1" numOctaves="8"/></filter>
  ${'<rect width="1500" height="1500" filter="url(#f)"/>'.repeat(100)}</svg>`;

/** Such as `red 64x48`, from the pixels of a swatch's picture. */
export async function seen(base64) {
  const image = sharp(Buffer.from(base64.replace(/^data:.*?,/, ""), "base64"));
  const { data, info } = await image
    .toColourspace("srgb")
    .raw()
    .toBuffer({ resolveWithObject: true });
  const isNear = (colour) => colour.every((level, at) => Math.abs(level - data[at]) < 8);
  return `${Object.keys(COLOURS).find((name) => isNear(COLOURS[name]))} ${info.width}x${info.height}`;
}

/** A directory with these files, which lasts as long as the process. */
export function directory(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "view-image-test-")));
  made.push(root);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

const made = [];
process.once("exit", () => {
  for (const root of made) rmSync(root, { recursive: true, force: true });
});
