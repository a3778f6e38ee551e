// The plugin in NestJS, with Xpert's SDK and its version of LangChain. Xpert's server is not a
// package, so the agent's loop, the sandbox's backend and the store of artifacts are stand-ins.

import "reflect-metadata";
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import { after, test } from "node:test";
import { HumanMessage, SystemMessage } from "@langchain/core/messages";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { getAgentMiddlewareNodes } from "@metad/contracts";
import { DiscoveryModule, NestFactory } from "@nestjs/core";
import { EventEmitter2, EventEmitterModule } from "@nestjs/event-emitter";
import { AgentMiddlewareRegistry, StrategyBus } from "@xpert-ai/plugin-sdk";
import { seen, swatch } from "../support/drawings.js";
import { picturesIn, roles, scriptedModel } from "../support/scripted-model.js";

// As Xpert finds it.
const { default: plugin } = await import(
  createRequire(import.meta.url).resolve("view-image-xpert")
);
const app = await NestFactory.createApplicationContext(
  {
    module: class Server {},
    imports: [DiscoveryModule, EventEmitterModule.forRoot(), plugin.register({})],
    providers: [AgentMiddlewareRegistry, StrategyBus],
  },
  { logger: false, abortOnError: false },
);
after(() => app.close());
const strategy = app.get(AgentMiddlewareRegistry).get("ViewImageMiddleware");

const FILES = {
  "red.png": { content: await swatch("red", 200, 100) },
  "out/green.png": { content: await swatch("green", 200, 100) },
  out: { content: null, error: "is_directory" },
  "locked.png": { content: null, error: "permission_denied" },
};

async function run(context, calls, { options = {}, runtime } = {}) {
  const { url, requests } = await scriptedModel(context, [
    calls.map((input) => ["view_image", input]),
    "Seen.",
    "Nothing new.",
  ]);
  const downloads = [];
  const downloadFiles = async (paths) => {
    downloads.push(...paths);
    return paths.map((path) => FILES[path] ?? { content: null, error: "file_not_found" });
  };
  const configurable = { sandbox: { backend: { downloadFiles }, workspaceRoot: "/home/agent/" } };
  const { tools, wrapModelCall } = await strategy.createMiddleware(options, { runtime });
  const model = new ChatOpenAI({ model: "local", apiKey: "none", configuration: { baseURL: url } });
  const messages = [new HumanMessage("Look.")];
  const ask = async () => {
    const systemMessage = new SystemMessage("Be brief.");
    const request = { model, messages, systemMessage, tools, runtime: { configurable } };
    const handler = (it) => it.model.bindTools(it.tools).invoke([it.systemMessage, ...it.messages]);
    messages.push(await wrapModelCall(request, handler));
  };
  await ask();
  const results = await new ToolNode(tools).invoke(messages, { configurable });
  messages.push(...results);
  await ask();
  messages.push(new HumanMessage("And now?"));
  await ask();
  return { requests, results, downloads };
}

test("the plugin names its package, and the SDK's registry finds the middleware", () => {
  const { name, version } = createRequire(import.meta.url)("view-image-xpert/package.json");
  assert.deepEqual([plugin.meta.name, plugin.meta.version], [name, version]);
  assert.equal(plugin.meta.category, "middleware");
  assert.deepEqual(Object.keys(strategy.meta.configSchema.properties), ["compressionPercent"]);
  assert.throws(() => strategy.createMiddleware({ quality: 1 }, {}), /no option "quality"/);
});

test("files come from the backend once, and reach the next model call only", async (context) => {
  const calls = [
    { path: ["workspace://red.png", "missing.png"] },
    { paths: '["/home/agent/out/green.png"]' },
  ];
  const { requests, downloads } = await run(context, calls, {
    options: { compressionPercent: 50 },
  });
  assert.match(requests[0].messages[0].content, /^Be brief\.\n\nUse `view_image`/);
  assert.deepEqual(requests[0].tools[0].function.parameters.properties.paths.items, {
    type: "string",
  });
  assert.equal(roles(requests[1]), "system user assistant tool tool user");
  assert.deepEqual(await picturesIn(requests[1]), ["red 100x50", "green 100x50"]);
  assert.match(requests[1].messages[3].content, /"missing\.png"/);
  assert.deepEqual(await picturesIn(requests[2]), []);
  assert.deepEqual(downloads.sort(), ["missing.png", "out/green.png", "red.png"]);
});

test("the backend's errors are explained, and it is asked for nothing outside", async (context) => {
  const paths = ["out", "locked.png", "../a.png", "workspace://../a.png", "attachment://1"];
  const { results, downloads } = await run(
    context,
    paths.map((path) => ({ path })),
  );
  const causes = [/directory/, /permission/i, /outside/, /outside/, /"attachment:\/\/1"/];
  for (const [at, cause] of causes.entries()) {
    assert.equal(results[at].status, "error");
    assert.match(results[at].content, cause);
  }
  assert.deepEqual(
    downloads.filter((path) => /^[./]/.test(path)),
    [],
  );
});

test("a result describes its files, and names their previews", async (context) => {
  const stored = {};
  const keep = (name, answer) => async (input) => {
    stored[name] = input;
    return answer;
  };
  const api = {
    writeRuntimeBuffer: keep("file", { reference: "file-1" }),
    createArtifact: keep("artifact", { id: "artifact-1" }),
    ensureArtifactVersion: keep("version", { version: { id: "version-1" } }),
  };
  const runtime = { capabilities: { require: () => api } };
  const { results } = await run(context, [{ path: "./out/green.png" }], { runtime });

  assert.deepEqual(results[0].metadata.view_image.items, [
    {
      target: "./out/green.png",
      resolvedPath: "/home/agent/out/green.png",
      downloadPath: "out/green.png",
      fileName: "green.png",
      mimeType: "image/png",
      size: FILES["out/green.png"].content.length,
      width: 200,
      height: 100,
    },
  ]);
  const sha256 = createHash("sha256").update(stored.file.buffer).digest("hex");
  assert.equal(await seen(stored.file.buffer.toString("base64")), "green 200x100");
  assert.equal(stored.file.fileName, `${sha256}.png`);
  const { artifactId, workspaceFileRef, idempotencyKey } = stored.version;
  assert.deepEqual(
    [artifactId, workspaceFileRef, idempotencyKey],
    ["artifact-1", "file-1", sha256],
  );
  const [preview] = results[0].artifact.attachments;
  assert.deepEqual([preview.artifactVersionId, preview.sha256], ["version-1", sha256]);
  assert.doesNotMatch(JSON.stringify(results[0].artifact), /iVBOR|\/home/);
});

test("a preview that cannot be stored costs the model nothing", async (context) => {
  const runtime = { capabilities: { require: () => assert.fail("there is no such capability") } };
  const { requests, results } = await run(context, [{ path: "red.png" }], { runtime });
  assert.equal(results[0].artifact, undefined);
  assert.deepEqual(await picturesIn(requests[1]), ["red 200x100"]);
});

test("the validator warns of a sandbox that is off, and of a missing shell", async () => {
  const node = (key, provider) => ({
    key,
    type: "workflow",
    entity: { type: "middleware", provider },
  });
  const warnings = async (enabled, shellOwner) => {
    const draft = {
      team: { features: { sandbox: { enabled } } },
      nodes: [node("view", "ViewImageMiddleware"), node("shell", "SandboxShell")],
      connections: [
        { type: "workflow", from: "agent", to: "view/edge" },
        { type: "workflow", from: shellOwner, to: "shell" },
      ],
    };
    assert.equal(getAgentMiddlewareNodes(draft, "agent")[0].key, "view", "Xpert reads this graph");
    const [found] = await app.get(EventEmitter2).emitAsync("xpert.validate", { draft });
    return found.map(({ level, node, ruleCode }) => `${level} ${node} ${ruleCode}`);
  };
  assert.deepEqual(await warnings(true, "agent"), []);
  assert.deepEqual(await warnings(false, "agent"), ["warning view VIEW_IMAGE_SANDBOX_DISABLED"]);
  assert.deepEqual(await warnings(true, "other"), [
    "warning view VIEW_IMAGE_SANDBOX_SHELL_MISSING",
  ]);
});
