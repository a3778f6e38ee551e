import { platform } from "#platform";
import { aboutConversation, type ErrorKind, ViewError } from "../errors.js";
import { noOthers, sides, text, whole } from "../options.js";
import type { Sandbox } from "../sandbox.js";
import type { FoundFile } from "../search.js";
import { execute, type Functions } from "../wasm/call.js";
import type * as wit from "../wasm/wit.js";
import { Jobs } from "./jobs.js";
import { guestSettings, type ToolSettings } from "./settings.js";

/** One of the tool calls in a model's turn. */
export type ToolCall = { id: string; name: string } & (
  | { /** Of this tool: as the model wrote them, or parsed. */ arguments: unknown }
  | { /** Of another tool. Images in it become pictures. */ output: string; isError?: boolean }
);

export type Part = { type: "text"; text: string } | { type: "picture"; picture: wit.Picture };

/** The result of one tool call, in no dialect. */
export interface Reply extends Omit<wit.Reply, "parts"> {
  parts: Part[];
}

export interface Answer {
  /** What to append to the history. For `mcp`, a result for each call. */
  messages: Record<string, unknown>[];
  /** One for each call. */
  replies: Reply[];
  /** The files that were shown, with their pictures whatever the retention. */
  files: ShownFile[];
}

export interface ShownFile {
  /** As the model wrote it. */
  path: string;
  file: FoundFile;
  view: wit.View;
}

export interface PrepareOptions {
  /** The history was sent unguarded, so bound reasoning after the first edit is removed. */
  repair?: boolean;
  /** The most tokens that the request's images may cost together. */
  imageTokens?: number;
}

export interface Prepared {
  /** The JSON to send. */
  body: string;
  report: Omit<wit.Report, "imageTokens"> & { imageTokens: number };
}

/** One grey pixel. */
const PROBE = Uint8Array.from("P5 1 1 255\n\x80", (char) => char.charCodeAt(0));

/** The tool, for one sandbox and one dialect. It keeps no state. */
export class Tool {
  readonly name: string;
  readonly description: string;
  /** The JSON Schema of its arguments. */
  readonly schema: Record<string, unknown>;
  /** An element for the request's list of tools. */
  readonly definition: Record<string, unknown>;
  /** Advice for the system prompt. */
  readonly guidance: string;
  readonly #sandbox: Sandbox;
  readonly #settings: wit.Settings;

  /** @internal */
  constructor(sandbox: Sandbox, dialect: wit.Dialect, settings: ToolSettings) {
    this.#sandbox = sandbox;
    this.#settings = guestSettings(sandbox, dialect, settings);
    const { memoryBytes } = sandbox.bounds;
    const { ending } = execute(
      { program: "conversation", name: "define", args: [this.#settings], memoryBytes },
      platform.coresNow("conversation"),
    );
    if (ending.tag !== "ok") throw aboutConversation(ending, "invalid-options", sandbox.bounds);
    this.name = ending.val.name;
    this.description = ending.val.description;
    this.schema = JSON.parse(ending.val.schema);
    this.definition = JSON.parse(ending.val.json);
    this.guidance = ending.val.guidance;
  }

  /**
   * Answers all the tool calls of one turn of the model, in order. Wrong arguments and images that
   * cannot be shown are replies, not errors.
   */
  async answer(calls: ToolCall[]): Promise<Answer> {
    const [settings, round] = [this.#settings, calls.map(guestCall)];
    const plan = await this.#converse("planRound", [settings, round]);
    const jobs = new Jobs(this.#sandbox);
    await jobs.run(plan, settings.retention?.tag !== "keep");
    const answer = await this.#converse("answerRound", [settings, round, jobs.outcomes]);
    const part = ({ tag, val }: wit.Part): Part =>
      tag === "text"
        ? { type: "text", text: val }
        : { type: "picture", picture: { ...val.picture, data: jobs.join([val.data]) } };
    return {
      messages: JSON.parse(jobs.join(answer.messages)),
      replies: answer.replies.map((reply) => ({ ...reply, parts: reply.parts.map(part) })),
      files: plan.flatMap(({ origin }, index) => {
        const { view, file } = jobs.viewed[index] ?? {};
        return view && file && origin.tag === "path" ? [{ path: origin.val, file, view }] : [];
      }),
    };
  }

  /**
   * Makes a request, as JSON or as an object, one that the provider accepts. Call it on every
   * request, and keep the history as it was.
   * @throws {ViewError} If it is not in the tool's dialect.
   */
  async prepare(request: string | object, options: PrepareOptions = {}): Promise<Prepared> {
    const { repair, imageTokens, ...others } = options;
    noOthers(others);
    const guard = {
      repair,
      imageTokens: whole("imageTokens", imageTokens),
      readsFiles: this.#sandbox.roots.length > 0,
    };
    const asked = [this.#settings, guard, asJson(request)] as const;
    const plan = await this.#converse("planRequest", [...asked]);
    const jobs = new Jobs(this.#sandbox, asked[2]);
    await jobs.run(plan, false);
    const { body, report } = await this.#converse("prepareRequest", [...asked, jobs.outcomes]);
    return {
      body: jobs.join(body),
      report: { ...report, imageTokens: Number(report.imageTokens) },
    };
  }

  /** The size at which an image of this size is shown, such as a screen for computer use. */
  async fit(source: wit.Size): Promise<wit.Fitted> {
    const size = sides("the size", source, ["width", "height"]);
    return this.#converse("fit", [this.#settings, size], "invalid-options");
  }

  /** What will keep this tool from working, for the operator. */
  async warnings(): Promise<string[]> {
    const found = this.#sandbox.roots.length > 0 ? [] : ["can read no file, since it has no root"];
    try {
      const probe = { encoding: "bytes", bytes: PROBE.slice() } as const;
      const { view } = await this.#sandbox.show(probe, this.#settings.options ?? {});
      if (view.pictures.length === 0) found.push("will show nothing, since the model cannot see");
    } catch (error) {
      if (!(error instanceof ViewError)) throw error;
      found.push(`cannot show even an image of one pixel. ${error.message}`);
    }
    return found.map((problem) => `${this.name} ${problem}`);
  }

  async #converse<F extends keyof Functions>(
    name: F,
    args: Parameters<Functions[F]>,
    refusal: ErrorKind = "invalid-request",
  ): Promise<ReturnType<Functions[F]>> {
    const { engine, bounds } = this.#sandbox;
    const { ending } = await engine.run({ program: "conversation", name, args }, bounds);
    if (ending.tag !== "ok") throw aboutConversation(ending, refusal, bounds);
    return ending.val;
  }
}

function asJson(value: unknown): string {
  if (value instanceof Uint8Array) return new TextDecoder().decode(value);
  return typeof value === "string" ? value : JSON.stringify(value ?? {}, bytesAsBase64);
}

/** The SDKs of Bedrock and Ollama take an image as bytes. A `Buffer`'s `value` is a list by now. */
function bytesAsBase64(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const given = this[key];
  return given instanceof Uint8Array ? given.toBase64() : value;
}

function guestCall(call: ToolCall): wit.ToolCall {
  const state: wit.CallState =
    "output" in call && !("arguments" in call && call.output === undefined)
      ? { tag: call.isError ? "failed" : "output", val: asJson(call.output) }
      : { tag: "arguments", val: asJson("arguments" in call ? call.arguments : undefined) };
  return { id: text("id", call.id) ?? "", name: text("name", call.name) ?? "", state };
}
