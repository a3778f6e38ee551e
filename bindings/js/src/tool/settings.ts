import { invalid, type Options, oneOf, text, whole } from "../options.js";
import type { Sandbox } from "../sandbox.js";
import type * as wit from "../wasm/wit.js";

/** How long the images from tools stay in the requests. */
export type Retention = "keep" | "next-call" | { last: number };

/** The limits on pictures, tokens and bytes are for a whole call. */
export interface ToolSettings extends Omit<Options, "region" | "page" | "lastPage"> {
  /** Default: `view_image`. */
  name?: string;
  /** Replaces the description that the model reads. */
  description?: string;
  /** The most paths shown by one call. Default: 8. */
  maxPaths?: number;
  /** Default: `keep`. Under the others, every request must go through `prepare`. */
  retention?: Retention;
  /** Whether images in other tools' text become pictures. Default: true. */
  lifting?: boolean;
  /** The tools whose text is left as it is. */
  liftingExempt?: string[];
}

const DIALECTS: wit.Dialect[] = [
  "openai-chat",
  "openai-responses",
  "anthropic",
  "gemini",
  "bedrock",
  "ollama",
  "mcp",
];

/** @internal */
export function guestSettings(
  sandbox: Sandbox,
  dialect: wit.Dialect,
  settings: ToolSettings,
): wit.Settings {
  const { name, description, maxPaths, retention, lifting, liftingExempt, ...options } = settings;
  return {
    dialect: oneOf("the dialect", dialect, DIALECTS),
    name: text("name", name),
    description: text("description", description),
    maxPaths: whole("maxPaths", maxPaths),
    options: sandbox.guestOptions(options),
    retention: guestRetention(retention ?? "keep"),
    lifting,
    liftingExempt: liftingExempt?.map(String),
  };
}

function guestRetention(retention: Retention): wit.Retention {
  if (retention === "keep" || retention === "next-call") return { tag: retention };
  const count = whole("retention.last", retention.last);
  if (count === undefined) throw invalid("retention", "keep, next-call or { last: N }", retention);
  return { tag: "last", val: count };
}
