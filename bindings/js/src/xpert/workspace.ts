// A run's sandbox in Xpert, as a source of files.

import { relative, resolve } from "node:path/posix";
import { Sandbox } from "../sandbox.js";

interface Backend {
  workingDirectory?: string;
  downloadFiles(paths: string[]): Promise<{ content?: Uint8Array | null; error?: string | null }[]>;
}

interface Workspace {
  backend?: Backend;
  workspaceRoot?: string;
  workspaceBinding?: { workspaceRoot?: string };
  workingDirectory?: string;
}

const CODES = new Map<unknown, string>([
  ["file_not_found", "ENOENT"],
  ["is_directory", "EISDIR"],
  ["permission_denied", "EACCES"],
]);
/** A backend hands over a whole file, and the server is shared. */
const LIMITS = { fileBytes: 64 << 20, memoryBytes: 1 << 30 };

/** With the same sandbox, a model call finds the tool's pictures without another download. */
const sandboxes = new WeakMap<Backend, { root: string; sandbox: Sandbox }>();

export function sandboxOf(configurable: Record<string, unknown> | undefined): Sandbox | undefined {
  const workspace = configurable?.sandbox as Workspace | undefined;
  const backend = workspace?.backend;
  if (typeof backend?.downloadFiles !== "function") return undefined;
  const given =
    workspace?.workspaceRoot ||
    workspace?.workspaceBinding?.workspaceRoot ||
    workspace?.workingDirectory ||
    backend.workingDirectory ||
    "/workspace";
  const root = resolve("/", given);
  const known = sandboxes.get(backend);
  if (known?.root === root) return known.sandbox;

  const read = async (path: string) => {
    const [file] = await backend.downloadFiles([relative(root, path) || "."]);
    if (file?.content && !file.error) return file.content;
    throw Object.assign(new Error("the download failed"), { code: CODES.get(file?.error) });
  };
  const sandbox = new Sandbox({ remote: { roots: [root], read }, limits: LIMITS });
  sandboxes.set(backend, { root, sandbox });
  return sandbox;
}

/** In Xpert, `workspace://a.png` is `a.png`. This takes the JSON of a call's arguments. */
export function withoutScheme(json: string): string {
  return json.replace(/" *workspace:\/\/+/gi, '"');
}
