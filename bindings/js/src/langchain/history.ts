// Passes an outline of LangChain's messages through the guard, and carries its edits back.
//
// The outline has a turn for each message, with only what the guard needs: who speaks, the tool
// calls, their results' text, and where reasoning stands. The guard copies `index` like any field
// that it does not know.

import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import type { Tool } from "../tool/index.js";
import type { Model } from "./model.js";

type Block = { type: string; index?: number; content?: Content; [key: string]: unknown };
type Content = string | Block[];
type Turn = { role: string; content: Content; index?: number; [key: string]: unknown };

const REASONING = ["thinking", "redacted_thinking", "reasoning"];

/** The messages for one model call. Those that were given stay as they are. */
export async function withPictures(
  messages: BaseMessage[],
  tool: Tool,
  { dialect, id }: Model,
): Promise<BaseMessage[]> {
  const outline = messages.map((message, index) => ({ ...outlineOf(message, dialect), index }));
  const { body } = await tool.prepare({ model: id, messages: outline });
  return (JSON.parse(body).messages as Turn[]).flatMap(({ role, content, index = -1 }) => {
    const message = messages[index];
    if (!message) return [new (role === "user" ? HumanMessage : AIMessage)({ content })];
    if (JSON.stringify(content) === JSON.stringify(outline[index]?.content)) return [message];
    return isResult(message)
      ? editedResult(message, content)
      : [editedAnswer(message as AIMessage, content as Block[])];
  });
}

function isResult(message: BaseMessage): message is ToolMessage {
  return message.getType() === "tool";
}

function outlineOf(message: BaseMessage, dialect: Model["dialect"]): Turn {
  if (isResult(message)) {
    const id = message.tool_call_id;
    const content = textOf(message);
    return dialect === "anthropic"
      ? { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] }
      : { role: "tool", tool_call_id: id, content };
  }
  if (message.getType() !== "ai") return { role: "user", content: "" };
  const calls = (message as AIMessage).tool_calls ?? [];
  if (dialect === "openai-chat") {
    const tool_calls = calls.map(({ id, name }) => ({ id, function: { name } }));
    return { role: "assistant", content: "", tool_calls };
  }
  const blocks = blocksOf(message).map(({ type }, index) => ({
    type: REASONING.includes(type) ? "thinking" : "other",
    index,
  }));
  const uses = calls.map(({ id, name }) => ({ type: "tool_use", id, name }));
  return { role: "assistant", content: [...blocks, ...uses] };
}

function textOf({ content }: BaseMessage): string {
  return typeof content === "string" ? content : "";
}

function blocksOf({ content }: BaseMessage): Block[] {
  return typeof content === "string" ? [] : (content as Block[]);
}

function editedResult(message: ToolMessage, edited: Content): BaseMessage[] {
  const [first, ...after] = typeof edited === "string" ? [] : edited;
  const isWrapped = first?.type === "tool_result";
  const content = isWrapped ? first.content : edited;
  // The guard may only have put pictures after it, and the outline lacks a list's blocks.
  const result =
    content === textOf(message) ? message : new ToolMessage({ ...fields(message), content });
  return isWrapped && after.length > 0 ? [result, new HumanMessage({ content: after })] : [result];
}

/** The guard took reasoning out, and may have put a note in its place. */
function editedAnswer(message: AIMessage, edited: Block[]): AIMessage {
  const content = edited
    .filter(({ type }) => type !== "tool_use")
    .map((block) => blocksOf(message)[block.index ?? -1] ?? block);
  return new AIMessage({ ...fields(message), content });
}

function fields<T extends BaseMessage>(message: T): T {
  return Object.fromEntries(Object.entries(message).filter(([key]) => !key.startsWith("lc_"))) as T;
}
