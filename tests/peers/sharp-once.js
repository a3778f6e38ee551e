// The least that a Node process does for a file that fits: decodes it, and prints it as base64.

import { readFileSync } from "node:fs";
import sharp from "sharp";

const file = readFileSync(process.argv[2]);
await sharp(file).raw().toBuffer();
console.log(file.toString("base64"));
