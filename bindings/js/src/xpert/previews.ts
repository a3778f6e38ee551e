// Stores each picture as an artifact of Xpert, so that its chat can show what the model saw.

import { createHash } from "node:crypto";
import { basename, relative } from "node:path/posix";
import type { ShownFile } from "../tool/index.js";
import type * as wit from "../wasm/wit.js";
import { PLUGIN } from "./names.js";

export interface WorkspaceFiles {
  writeRuntimeBuffer(file: object): Promise<{ reference: unknown }>;
}

export interface Artifacts {
  createArtifact(artifact: object): Promise<{ id: string }>;
  ensureArtifactVersion(version: object): Promise<{ version: { id: string } }>;
}

const FOLDER = ".xpert/tool-output/view-image";

export async function publishPreviews(
  files: ShownFile[],
  store: WorkspaceFiles,
  artifacts: Artifacts,
) {
  async function publish(path: string, picture: wit.Picture) {
    const { mime: mimeType, width, height, label } = picture;
    const buffer = Buffer.from(picture.data, "base64");
    const checksum = sha256(buffer);
    const title = basename(path);
    const fileName = `${checksum}.${mimeType === "image/png" ? "png" : "jpg"}`;
    const metadata = { width, height };
    const file = { fileName, mimeType, size: buffer.length, metadata };

    const { reference } = await store.writeRuntimeBuffer({
      ...file,
      buffer,
      originalName: title,
      folder: FOLDER,
    });
    const source = { pluginName: PLUGIN.name, resourceType: "sandbox-image" };
    const { id: artifactId } = await artifacts.createArtifact({
      source: { ...source, resourceId: sha256(path), checksum },
      kind: "image",
      title,
      description: label,
      metadata,
    });
    const { version } = await artifacts.ensureArtifactVersion({
      ...file,
      artifactId,
      idempotencyKey: checksum,
      workspaceFileRef: reference,
      title,
      sha256: checksum,
      checksum,
      setCurrent: true,
    });
    const place = { artifactId, artifactVersionId: version.id, sha256: checksum };
    const origin = { source: "sandbox", modelDetail: "high" };
    return { type: "image", ...place, mimeType, width, height, title, alt: label, ...origin };
  }

  const attachments = [];
  // In turn, since the slices of one file are versions of one artifact.
  for (const { file, view } of files) {
    for (const picture of view.pictures) {
      attachments.push(await publish(relative(file.root, file.path), picture));
    }
  }
  return { type: "xpert.tool-output", version: 1, attachments };
}

function sha256(data: string | Buffer): string {
  return createHash("sha256").update(data).digest("hex");
}
