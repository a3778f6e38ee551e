// Only compiled: the shipped types fit a user's code, and refuse its mistakes.

import { createAgent } from "langchain";
import { type Picture, Sandbox } from "view-image";
import { viewImageMiddleware } from "view-image/langchain";

const sandbox = new Sandbox({ roots: ["."], limits: { timeoutMs: 1000 } });
export const pictures: Picture[] = (await sandbox.view("a.png", { maxSide: 100 })).pictures;
export const agent = createAgent({
  model: "openai:gpt-5.4",
  middleware: [viewImageMiddleware({ sandbox, compressionPercent: 50 })],
});

// @ts-expect-error There is no such dialect.
sandbox.tool("claude");
// @ts-expect-error There is no such detail.
await sandbox.view("a.png", { detail: "max" });
// @ts-expect-error A width is a number.
export const width: string | undefined = pictures[0]?.width;
