// The benchmark's job in sharp or photon, as the first argument says.

import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { createInterface } from "node:readline";
import photon from "@silvia-odwyer/photon-node";
import sharp from "sharp";

/**
 * @typedef {object} Job
 * @property {string} path
 * @property {"unchanged" | "jpeg" | "png"} output
 * @property {number} width Before the orientation is applied.
 * @property {number} height
 * @property {number} orientation
 */

sharp.cache(false);
// With glibc's allocator, sharp would otherwise keep to one thread.
sharp.concurrency(availableParallelism());

/** @type {(job: Job, file: Buffer) => Promise<Buffer>} */
async function withSharp(job, file) {
  const image = sharp(file, { limitInputPixels: false });
  if (job.output === "unchanged") {
    await image.raw().toBuffer();
    return file;
  }
  const [width, height] = job.orientation > 4 ? [job.height, job.width] : [job.width, job.height];
  image.autoOrient().resize(width, height, { fit: "fill" });
  return (job.output === "jpeg" ? image.jpeg({ quality: 85 }) : image.png()).toBuffer();
}

/**
 * photon knows nothing of orientation, so its result stays as stored.
 * @type {(job: Job, file: Buffer) => Buffer}
 */
function withPhoton(job, file) {
  const source = photon.PhotonImage.new_from_byteslice(file);
  if (job.output === "unchanged") {
    source.free();
    return file;
  }
  const scaled = photon.resize(source, job.width, job.height, photon.SamplingFilter.Triangle);
  const bytes = job.output === "jpeg" ? scaled.get_bytes_jpeg(85) : scaled.get_bytes();
  source.free();
  scaled.free();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

const convert = process.argv[2] === "photon" ? withPhoton : withSharp;

for await (const line of createInterface({ input: process.stdin })) {
  try {
    /** @type {Job} */
    const job = JSON.parse(line);
    const start = performance.now();
    const data = (await convert(job, readFileSync(job.path))).toString("base64");
    console.log(JSON.stringify({ ms: performance.now() - start, data }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
