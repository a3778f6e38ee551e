// The Rust command, as the reference for what every host must answer.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

export const CHECKOUT = join(import.meta.dirname, "../../../../");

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
