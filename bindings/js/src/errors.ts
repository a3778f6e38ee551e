import type { Ending } from "./wasm/call.js";
import type * as wit from "./wasm/wit.js";

/** A case of the WIT's `fault`, or the binding's own word. */
export type ErrorKind = wit.Fault["tag"] | "invalid-request" | "timeout" | "crashed";

/** Why an image was not shown, or why settings or a request were refused. */
export class ViewError extends Error {
  override readonly name = "ViewError";
  readonly kind: ErrorKind;
  /** The facts, such as the close matches of `not-found`, unless the binding stopped the call. */
  readonly fault?: wit.Fault;

  /** `message` is one line. About an image, it is written for the model. */
  constructor(kind: ErrorKind, message: string, more: { fault?: wit.Fault; cause?: string } = {}) {
    super(message, more);
    this.kind = kind;
    this.fault = more.fault;
  }
}

type Failure = Exclude<Ending<unknown>, { tag: "ok" }>;
type Bounds = { memoryBytes: number; timeoutMs: number };

const MAX_NAME_CHARS = 1024;
const SMALLER = "Save a smaller copy and view that.";

/** @internal */
export function aboutImage(failure: Failure, name: string | undefined, bounds: Bounds): ViewError {
  if (failure.tag === "err") {
    const { kind, message } = failure.val as wit.Error;
    return new ViewError(kind.tag, message, { fault: structuredClone(kind) });
  }
  const problem = {
    timeout: `showing it took longer than the limit of ${bounds.timeoutMs} ms. ${SMALLER}`,
    "out-of-memory": `showing it needs more than ${bounds.memoryBytes} bytes of memory. ${SMALLER}`,
    // JavaScript cannot see that a memory was refused more pages.
    crashed:
      `the decoder failed on it. It may be damaged, or need more than ${bounds.memoryBytes} ` +
      "bytes of memory: save it again as PNG or JPEG.",
  }[failure.tag];
  return new ViewError(failure.tag, `${subject(name)}: ${problem}`, { cause: failure.val });
}

/** @internal */
export function notHandedOver(path: string, { timeoutMs }: Bounds): ViewError {
  const problem = `the sandbox did not hand it over within ${timeoutMs} ms. Try again later.`;
  return new ViewError("timeout", `${subject(path)}: ${problem}`);
}

function subject(name: string | undefined): string {
  return name === undefined ? "Image" : quote(name.slice(0, MAX_NAME_CHARS));
}

/** @internal */
export function aboutConversation(failure: Failure, refusal: ErrorKind, bounds: Bounds): ViewError {
  if (failure.tag === "err") return new ViewError(refusal, String(failure.val));
  const problem = {
    timeout: `it took longer than the limit of ${bounds.timeoutMs} ms`,
    "out-of-memory": `it needs more than ${bounds.memoryBytes} bytes of memory`,
    crashed: `it may need more than ${bounds.memoryBytes} bytes of memory (${failure.val})`,
  }[failure.tag];
  return new ViewError(failure.tag, `the conversation could not be processed: ${problem}`);
}

/** @internal */
export function quote(text: string): string {
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (char) =>
    char.split("").map(escaped).join(""),
  );
}
