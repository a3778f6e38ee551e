// A middleware for LangChain's `createAgent`. It needs only @langchain/core, 0.3 or 1.

import { type BaseMessage, SystemMessage, ToolMessage } from "@langchain/core/messages";
import { DynamicStructuredTool, type ToolRunnableConfig } from "@langchain/core/tools";
import { invalid, whole } from "../options.js";
import { Sandbox } from "../sandbox.js";
import type { ShownFile, Tool } from "../tool/index.js";
import type { ToolSettings } from "../tool/settings.js";
import { withPictures } from "./history.js";
import { identify, type Model } from "./model.js";

type Configurable = Record<string, unknown> | undefined;

export interface MiddlewareOptions
  extends Omit<ToolSettings, "lifting" | "liftingExempt" | "retention"> {
  /** Or a function of the run's `configurable`. Without a sandbox, a model call is left alone. */
  sandbox: Sandbox | ((configurable: Configurable) => Sandbox | undefined);
  /** Xpert's name for `scalePercent`. It also takes 0, for the smallest picture. */
  compressionPercent?: number;
  /** Default: `next-call`. Under each, the agent's state holds no picture. */
  retention?: ToolSettings["retention"];
  /** Gives the tool's message fields that the model never sees, such as previews for a front end. */
  annotate?(files: ShownFile[], toolCallId: string): Promise<Annotations>;
  /** @internal Changes the JSON of a call's arguments. */
  rewrite?(json: string): string;
}

export interface Annotations {
  artifact?: unknown;
  metadata?: Record<string, unknown>;
}

/** The fields of LangChain's `ModelRequest` that are used. */
export interface ModelRequest {
  model: unknown;
  messages: BaseMessage[];
  systemMessage?: SystemMessage;
  runtime?: { configurable?: Configurable };
}

export interface ViewImageMiddleware {
  name: string;
  tools: DynamicStructuredTool[];
  wrapModelCall<Request extends ModelRequest, Response>(
    request: Request,
    handler: (request: Request) => Response | Promise<Response>,
  ): Promise<Response>;
}

/** Under `keep` itself, the tool would put pictures in the agent's state. */
const KEEP_AS_REFERENCES = { last: 2 ** 31 };
const NO_SANDBOX = "No image can be viewed, since this run has no sandbox.";

/**
 * Gives an agent the tool and its guidance. The tool answers with references, and each model call
 * gets the pictures that they stand for.
 * @throws {ViewError} If an option is not valid.
 */
export function viewImageMiddleware(options: MiddlewareOptions): ViewImageMiddleware {
  const { sandbox, compressionPercent, retention, annotate, rewrite, ...settings } = options;
  if (!(sandbox instanceof Sandbox) && typeof sandbox !== "function") {
    throw invalid("sandbox", "a Sandbox, or a function that gives one", sandbox);
  }
  const sandboxOf = sandbox instanceof Sandbox ? () => sandbox : sandbox;
  const percent = whole("compressionPercent", compressionPercent, 0, 100);
  const toolFor = (files: Sandbox, model: Model) =>
    files.tool(model.dialect, {
      ...settings,
      scalePercent: settings.scalePercent ?? (percent === 0 ? 1 : percent),
      profile: settings.profile ?? files.profile ?? model.id,
      retention: retention === "keep" ? KEEP_AS_REFERENCES : (retention ?? "next-call"),
      lifting: false,
    });
  // A tool is not told which model called it. If this is not the one, a picture is made twice.
  let lastModel: Model = { dialect: "openai-chat" };
  const described = toolFor(new Sandbox(), lastModel);

  async function answer(input: unknown, config?: ToolRunnableConfig): Promise<ToolMessage> {
    const call = { id: config?.toolCall?.id ?? "", name: described.name };
    const message = { name: call.name, tool_call_id: call.id };
    const files = sandboxOf(config?.configurable);
    if (!files) return new ToolMessage({ ...message, status: "error", content: NO_SANDBOX });
    const json = JSON.stringify(input ?? {});
    const calls = [{ ...call, arguments: rewrite?.(json) ?? json }];
    const { replies, files: shown } = await toolFor(files, lastModel).answer(calls);
    const parts = replies.flatMap((reply) => reply.parts);
    return new ToolMessage({
      ...(await annotate?.(shown, call.id)),
      ...message,
      status: replies.some((reply) => reply.isError) ? "error" : "success",
      content: parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n"),
    });
  }

  return {
    name: "ViewImageMiddleware",
    tools: [lenientTool(described, answer)],
    async wrapModelCall(request, handler) {
      const files = sandboxOf(request.runtime?.configurable);
      if (!files) return handler(request);
      const model = await identify(request.model);
      lastModel = model;
      const tool = toolFor(files, model);
      return handler({
        ...request,
        systemMessage: withGuidance(request.systemMessage, tool.guidance),
        messages: await withPictures(request.messages, tool, model),
      });
    },
  };
}

/** LangChain refuses arguments that stray from the schema, though the component can read them. */
function lenientTool(
  { name, description, schema }: Tool,
  answer: (input: unknown, config?: ToolRunnableConfig) => Promise<ToolMessage>,
): DynamicStructuredTool {
  const withSchema = (schema: Record<string, unknown>): DynamicStructuredTool =>
    new DynamicStructuredTool({
      name,
      description,
      schema,
      func: (input, _, config) => answer(input, config),
    });
  const unchecked = withSchema({});
  return Object.assign(withSchema(schema), { call: unchecked.call.bind(unchecked) });
}

function withGuidance(system: SystemMessage | undefined, text: string): SystemMessage {
  const { content = "", id, name, additional_kwargs } = system ?? {};
  const extended =
    typeof content === "string"
      ? [content, text].filter(Boolean).join("\n\n")
      : [...content, { type: "text", text }];
  return new SystemMessage({ content: extended, id, name, additional_kwargs });
}
