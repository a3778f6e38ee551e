// A model on loopback that says what it is told to, and keeps the requests that it gets.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { seen } from "./drawings.js";

// Whatever the developer's shell says, nothing is traced to a service.
for (const name of Object.keys(process.env)) {
  if (/^LANG(CHAIN|SMITH)_/.test(name)) delete process.env[name];
}

/** Each turn of `script` is a text, or a list of `[tool, arguments]`. */
export async function scriptedModel(context, script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const nth = requests.push(await json(request));
    const turn = script[nth - 1] ?? "The script has ended.";
    const calls = Array.isArray(turn)
      ? turn.map(([name, input], at) => ({ id: `call_${nth}_${at}`, name, input }))
      : [];
    const write = request.url.endsWith("/messages") ? anthropic : openai;
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ id: `reply_${nth}`, ...write(calls.length ? "" : turn, calls) }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

function openai(content, calls) {
  const tool_calls = calls.map(({ id, name, input }) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: "assistant", content, ...(calls.length && { tool_calls }) };
  return { choices: [{ index: 0, message, finish_reason: calls.length ? "tool_calls" : "stop" }] };
}

function anthropic(text, calls) {
  const said = calls.length
    ? calls.map((call) => ({ type: "tool_use", ...call }))
    : [{ type: "text", text }];
  return {
    type: "message",
    role: "assistant",
    content: [{ type: "thinking", thinking: "Let me see.", signature: "signed" }, ...said],
    stop_reason: calls.length ? "tool_use" : "end_turn",
    usage: { input_tokens: 1, output_tokens: 1 },
  };
}

export const roles = (request) => request.messages.map(({ role }) => role).join(" ");

/** What a model would see in the image parts anywhere inside `value`, in order. */
export function picturesIn(value) {
  const find = (part) => {
    if (part?.type === "image_url") return [part.image_url.url];
    if (part?.type === "image") return [part.source.data];
    return part && typeof part === "object" ? Object.values(part).flatMap(find) : [];
  };
  return Promise.all(find(value).map(seen));
}
