export { Engine, type EngineOptions } from "./engine.js";
export { type ErrorKind, ViewError } from "./errors.js";
export type { Limits, Options } from "./options.js";
export { LeadsToError, type Remote } from "./remote.js";
export { Sandbox, type SandboxOptions } from "./sandbox.js";
export type { FoundFile } from "./search.js";
export type {
  Answer,
  Part,
  Prepared,
  PrepareOptions,
  Reply,
  ShownFile,
  Tool,
  ToolCall,
} from "./tool/index.js";
export type { Retention, ToolSettings } from "./tool/settings.js";
export type {
  Change,
  Detail,
  Dialect,
  Entry,
  Fault,
  Fitted,
  Picture,
  Region,
  Size,
  Source,
  View,
} from "./wasm/wit.js";
