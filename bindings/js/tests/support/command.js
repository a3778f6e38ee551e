// The Rust command, as the reference for what every host must answer.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("../../../../", import.meta.url));

export function command(args, input) {
  const options = { input, encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" };
  try {
    return execFileSync(`${CHECKOUT}target/release/view-image`, args, options);
  } catch (error) {
    // An image that cannot be shown is an answer too.
    if (error.status === 1 && args[0] === "view") return error.stdout;
    throw error;
  }
}
