// Xpert's record of what a call showed. It holds no picture.

import { basename, relative } from "node:path/posix";
import type { ShownFile } from "../tool/index.js";

export function describeFiles(files: ShownFile[], toolCallId: string) {
  const items = files.map(({ path, file, view }) => ({
    target: path,
    resolvedPath: file.path,
    downloadPath: relative(file.root, file.path),
    fileName: basename(file.path),
    size: file.size,
    mimeType: view.pictures[0]?.mime,
    width: view.pictures[0]?.width,
    height: view.pictures[0]?.height,
  }));
  return { view_image: { toolCallId, createdAt: new Date().toISOString(), items } };
}
