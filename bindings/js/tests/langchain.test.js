// A real agent with real model clients. Each test asserts on what the model receives.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { ChatAnthropic } from "@langchain/anthropic";
import { MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, initChatModel, tool } from "langchain";
import { Engine, Sandbox } from "view-image";
import { viewImageMiddleware } from "view-image/langchain";
import { directory, swatch } from "./support/drawings.js";
import { picturesIn, roles, scriptedModel } from "./support/scripted-model.js";

const FILES = {
  "red.png": await swatch("red"),
  "green.png": await swatch("green"),
  "截图 1.png": await swatch("blue"),
  "large.png": await swatch("blue", 3000, 2000),
  "notes.png": "not an image",
};
const view = (input) => ["view_image", input];
const KEYLESS = { apiKey: "none", maxRetries: 0 };
const openai = (model) => (baseURL) =>
  new ChatOpenAI({ ...KEYLESS, model, configuration: { baseURL } });
const anthropic = (model) => (anthropicApiUrl) =>
  new ChatAnthropic({ ...KEYLESS, model, anthropicApiUrl });

async function start(context, script, { client = openai("local"), tools, ...options } = {}) {
  const { url, requests } = await scriptedModel(context, script);
  const root = directory(FILES);
  const agent = createAgent({
    model: await client(url),
    systemPrompt: "Be brief.",
    tools: tools?.(root),
    middleware: [viewImageMiddleware({ sandbox: new Sandbox({ roots: [root] }), ...options })],
    checkpointer: new MemorySaver(),
  });
  const say = (content, configurable) =>
    agent.invoke(
      { messages: [{ role: "user", content }] },
      { configurable: { thread_id: "1", ...configurable } },
    );
  return { requests, say, state: await say("Look.") };
}

const PARALLEL = [
  view({ paths: ["red.png", "gren.png", "green.png"] }),
  view({ path: "notes.png" }),
  view({ path: "截图 1.png" }),
];

test("the model is given the tool, and guidance after its own prompt", async (context) => {
  const { requests } = await start(context, ["Hello."], { maxPaths: 3 });
  const [{ tools, messages }] = requests;
  assert.deepEqual(tools, [new Sandbox().tool("openai-chat", { maxPaths: 3 }).definition]);
  assert.match(JSON.stringify(messages[0].content), /Be brief\..*Use `view_image`.*up to 3/);
});

test("parallel calls with bad paths among them give every good picture", async (context) => {
  const { requests, state } = await start(context, [PARALLEL, "Seen."]);
  assert.equal(roles(requests[1]), "system user assistant tool tool tool user");
  const [first, second, , pictures] = requests[1].messages.slice(3);
  assert.deepEqual(await picturesIn(pictures), ["red 64x48", "green 64x48", "blue 64x48"]);
  assert.match(JSON.stringify(pictures), /red\.png.*green\.png.*截图 1\.png/);
  assert.match(first.content, /"gren\.png".*"green\.png"/);
  assert.match(second.content, /"notes\.png"/);
  assert.doesNotMatch(JSON.stringify(requests[1]), /view-image reference/);
  const statuses = state.messages.flatMap(({ status }) => status ?? []);
  assert.deepEqual(statuses, ["success", "error", "success"]);
  assert.doesNotMatch(JSON.stringify(state), /iVBOR|base64/);
});

test("a second turn has its own pictures, and a note for the earlier ones", async (context) => {
  const script = [[view({ path: "red.png" })], "Red.", [view({ path: "green.png" })], "Green."];
  const { requests, say } = await start(context, script);
  await say("And the other?");
  const pictures = await Promise.all(requests.map(picturesIn));
  assert.deepEqual(pictures, [[], ["red 64x48"], [], ["green 64x48"]]);
  assert.equal(roles(requests[3]), "system user assistant tool assistant user assistant tool user");
  assert.match(requests[3].messages[3].content, /"red\.png".*View it again/);
  assert.deepEqual(requests[3].messages[0], requests[0].messages[0]);
});

test("under keep, a later request begins with the earlier one", async (context) => {
  const script = [[view({ path: "red.png" })], "Red.", [view({ path: "green.png" })], "Green."];
  const { requests, say } = await start(context, script, { retention: "keep" });
  const state = await say("And the other?");
  assert.deepEqual(await picturesIn(requests[3]), ["red 64x48", "green 64x48"]);
  assert.deepEqual(requests[3].messages.slice(0, 5), requests[1].messages);
  assert.doesNotMatch(JSON.stringify(state), /iVBOR|base64/);
});

test("Claude gets pictures inside the results, at its own size", async (context) => {
  const script = [[...PARALLEL, view({ path: "large.png" })], "Seen."];
  const { requests } = await start(context, script, { client: anthropic("claude-sonnet-4-5") });
  assert.equal(roles(requests[1]), "user assistant user");
  assert.deepEqual(await Promise.all(requests[1].messages[2].content.map(picturesIn)), [
    ["red 64x48", "green 64x48"],
    [],
    ["blue 64x48"],
    ["blue 1344x896"],
  ]);
});

test("an unknown model behind Anthropic's API gets them after all the results", async (context) => {
  const { requests } = await start(context, [PARALLEL, "Seen."], { client: anthropic("local") });
  const blocks = requests[1].messages.slice(2).flatMap(({ content }) => content);
  const types = blocks.map(({ type }) => type).join(" ");
  assert.equal(types, "tool_result tool_result tool_result text image text image text image");
});

test("reasoning that is signed together with a picture leaves with it", async (context) => {
  const thoughts = async (model) => {
    const script = [[view({ path: "red.png" })], [view({ path: "green.png" })], "Seen."];
    const { requests } = await start(context, script, { client: anthropic(model) });
    const turns = requests[2].messages.filter(({ role }) => role === "assistant");
    return turns.map(({ content }) => content.map(({ type }) => type).join(" "));
  };
  assert.deepEqual(await thoughts("claude-opus-5-1"), ["thinking tool_use", "tool_use"]);
  assert.deepEqual(await thoughts("claude-opus-4-7"), ["thinking tool_use", "thinking tool_use"]);
});

test("a model that is given by name is recognised", async (context) => {
  const client = (baseURL) =>
    initChatModel("openai:gpt-4o", { ...KEYLESS, configuration: { baseURL } });
  const { requests } = await start(context, [[view({ path: "large.png" })], "Seen."], { client });
  assert.deepEqual(await picturesIn(requests[1]), ["blue 1152x768"]);
});

test("compressionPercent scales each side", async (context) => {
  const script = [[view({ path: "large.png" })], "Seen."];
  const options = { maxSide: 1200, compressionPercent: 50 };
  const { requests } = await start(context, script, options);
  assert.deepEqual(await picturesIn(requests[1]), ["blue 600x400"]);
  const smallest = await start(context, script, { compressionPercent: 0 });
  assert.deepEqual(await picturesIn(smallest.requests[1]), ["blue 32x32"]);
});

test("arguments that stray from the schema reach the component", async (context) => {
  const calls = [
    view({ path: ["red.png"], paths: '["green.png"]', region: null }),
    view({ path: "red.png", page: 0 }),
  ];
  const { requests } = await start(context, [calls, "Seen."]);
  assert.deepEqual(await picturesIn(requests[1]), ["red 64x48", "green 64x48"]);
  assert.match(requests[1].messages[4].content, /`page` must be a number from 1/);
});

test("past the limits of a call or a step, the model is told what is left out", async (context) => {
  const calls = [
    view({ paths: ["red.png", "green.png", "large.png"] }),
    view({ path: "截图 1.png" }),
  ];
  const options = { maxPaths: 2, profile: '{"max_images": 2}' };
  const { requests } = await start(context, [calls, "Seen."], options);
  assert.deepEqual(await picturesIn(requests[1]), ["green 64x48", "blue 64x48"]);
  assert.match(requests[1].messages[3].content, /"red\.png": removed.*at most 2: "large\.png"/s);
});

test("other tools' results are left as they are", async (context) => {
  const output = `data:image/png;base64,${FILES["green.png"].toString("base64")}`;
  const tools = () => [tool(() => output, { name: "shoot", schema: { type: "object" } })];
  const script = [[view({ path: "red.png" }), ["shoot", {}]], "Seen."];
  const { requests } = await start(context, script, { tools });
  assert.equal(roles(requests[1]), "system user assistant tool tool user");
  assert.equal(requests[1].messages[4].content, output);
});

test("another tool's blocks stay when pictures are put after them", async (context) => {
  const blocks = [{ type: "text", text: "Kept." }];
  const tools = () => [tool(() => blocks, { name: "say", schema: { type: "object" } })];
  const script = [[view({ path: "red.png" }), ["say", {}]], "Seen."];
  const { requests } = await start(context, script, { tools, client: anthropic("local") });
  const sent = requests[1].messages.slice(2).flatMap(({ content }) => content);
  assert.deepEqual(sent[1].content, blocks);
  assert.equal(sent.at(-1).type, "image");
});

test("a picture that is not held is made again, unless its file has changed", async (context) => {
  const root = directory(FILES);
  const sandbox = new Sandbox({ roots: [root], engine: new Engine({ cacheBytes: 0 }) });
  const script = [[view({ paths: ["red.png", "green.png"] })], "Seen.", "Again."];
  const { requests, say } = await start(context, script, { sandbox, retention: "keep" });
  writeFileSync(`${root}/red.png`, FILES["large.png"]);
  await say("And now?");
  assert.deepEqual(await picturesIn(requests[2]), ["green 64x48"]);
  assert.match(requests[2].messages[3].content, /"red\.png": the file has changed/);
});

test("each run may have its own sandbox, or none", async (context) => {
  const sandbox = ({ files }) => files && new Sandbox({ roots: [files] });
  const look = [view({ path: "red.png" })];
  const { requests, say } = await start(context, [look, "No.", look, "Yes."], { sandbox });
  assert.doesNotMatch(JSON.stringify(requests[0].messages), /view_image/);
  assert.match(requests[1].messages.at(-1).content, /no sandbox/);
  await say("Again.", { files: directory(FILES) });
  assert.deepEqual(await picturesIn(requests[3]), ["red 64x48"]);
});

test("wrong options are refused at once", () => {
  const sandbox = new Sandbox();
  assert.throws(() => viewImageMiddleware({ sandbox: "." }), /sandbox must be/);
  assert.throws(() => viewImageMiddleware({ sandbox, compressionPercent: 101 }), /0 to 100/);
  assert.throws(() => viewImageMiddleware({ sandbox, compression: 50 }), /no option "compression"/);
});
