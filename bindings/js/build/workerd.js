// Bundles a Worker, and serves it on loopback with workerd.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { build } from "esbuild";

const WORKERD = createRequire(import.meta.url)("workerd").default;

/**
 * @param {string} entry The Worker's script.
 * @param {number} port With 0, any that is free.
 */
export async function serve(entry, port = 0) {
  const directory = mkdtempSync(join(tmpdir(), "view-image-worker-"));
  process.once("exit", () => rmSync(directory, { recursive: true, force: true }));
  await build({
    entryPoints: { index: entry },
    outdir: directory,
    bundle: true,
    format: "esm",
    conditions: ["workerd"],
    loader: { ".wasm": "copy" },
  });
  const config = join(directory, "config.capnp");
  const cores = readdirSync(directory).filter((name) => name.endsWith(".wasm"));
  writeFileSync(config, configuration(cores, port));

  const child = spawn(WORKERD, ["serve", config, "--control-fd=3"], {
    stdio: ["ignore", "inherit", "inherit", "pipe"],
  });
  process.once("exit", () => child.kill());
  const control = /** @type {import("node:stream").Readable} */ (child.stdio[3]);
  for await (const line of createInterface({ input: control })) {
    const stop = () => child.kill("SIGKILL") && once(child, "exit");
    return { url: `http://127.0.0.1:${JSON.parse(line).port}`, stop };
  }
  throw new Error("workerd did not start");
}

/** @type {(cores: string[], port: number) => string} */
function configuration(cores, port) {
  const modules = cores.map((name) => `(name = "${name}", wasm = embed "${name}")`);
  return `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "main", worker = (
      compatibilityDate = "2025-06-01",
      modules = [(name = "index.js", esModule = embed "index.js"), ${modules.join(", ")}],
    )),
    (name = "internet", network = (allow = [])),
  ],
  sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "main")],
);`;
}
