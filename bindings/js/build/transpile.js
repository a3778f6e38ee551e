// Turns the components in the given directory into src/generated, with jco.

import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { transpileBytes } from "@bytecodealliance/jco-transpile";
import { importMemory } from "./import-memory.js";

const PROGRAMS = ["conversation", "files", "images", "images-full", "view-image-http"];
const LICENCES = "THIRD-PARTY-LICENSES.txt";

const components = process.argv[2];
const out = join(import.meta.dirname, "../src/generated");

/** @type {(path: string, content: string | Uint8Array) => void} */
function save(path, content) {
  mkdirSync(dirname(join(out, path)), { recursive: true });
  writeFileSync(join(out, path), content);
}

rmSync(out, { recursive: true, force: true });
/** @type {Record<string, Record<string, string>>} */
const cores = {};
for (const name of PROGRAMS) {
  const { files } = await transpileBytes(readFileSync(join(components, `${name}.wasm`)), {
    name: "index",
    instantiation: "sync",
    base64Cutoff: 0,
    nodejsCompat: false,
    wasiShim: false,
    noComponentErrorWrapping: true,
    perfSyncFastPath: true,
    multiMemory: true,
  });
  cores[name] = {};
  for (const [path, content] of Object.entries(files)) {
    if (path.endsWith(".wasm")) {
      // Named by content, so that the handler shares its parts with the other programs.
      const file = `${createHash("sha256").update(content).digest("hex").slice(0, 12)}.wasm`;
      cores[name][path] = file;
      save(`cores/${file}`, importMemory(content));
    } else {
      save(`${name}/${path}`, content);
    }
  }

  // workerd compiles only what is imported.
  const entries = Object.entries(cores[name]);
  const imports = entries.map(([, file], nth) => `import core${nth} from "../cores/${file}";\n`);
  const members = entries.map(([path], nth) => `"${path}": core${nth}`);
  save(`${name}/cores.js`, `${imports.join("")}export default { ${members.join(", ")} };\n`);
  save(
    `${name}/cores.d.ts`,
    "declare const cores: Record<string, WebAssembly.Module>;\nexport default cores;\n",
  );
}
save("core-files.ts", `export default ${JSON.stringify(cores, null, 2)};\n`);
const { version } = JSON.parse(
  readFileSync(new URL("../../../package.json", import.meta.url), "utf8"),
);
save("version.ts", `export default ${JSON.stringify(version)};\n`);
copyFileSync(join(components, LICENCES), join(out, LICENCES));
copyFileSync(
  new URL("../node_modules/@bytecodealliance/jco-transpile/LICENSE", import.meta.url),
  join(out, "JCO-LICENSE.txt"),
);
