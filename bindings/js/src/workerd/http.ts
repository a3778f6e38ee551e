// Runs `view-image-http.wasm` in workerd. The routes, limits and errors are the component's.

import cores from "../generated/view-image-http/cores.js";
import { instantiate } from "../generated/view-image-http/index.js";
import { Memories } from "../wasm/memory.js";
import { IncomingRequest, InputStream, imports, ResponseOutparam } from "./wasi-http.js";

/** For each memory. The handler keeps their sum within the same. */
const MAX_MEMORY_BYTES = 100 << 20;
/** The handler cannot wait, so the body is read first: just far enough for it to refuse the rest. */
const MAX_BUFFERED_BYTES = 32 << 20;

export interface Handled {
  response: Response;
  /** The sum of the linear memories. They never shrink, so it is also their peak. */
  memoryBytes: number;
}

/** Answers `POST /view` or `POST /prepare`, in an instance of its own. */
export async function handle(request: Request): Promise<Handled> {
  const incoming = new IncomingRequest(request, await buffered(request));
  const memories = new Memories(MAX_MEMORY_BYTES);
  let response: Response;
  try {
    const out = new ResponseOutparam();
    const { incomingHandler } = memories.start(instantiate, cores, imports);
    Reflect.apply(incomingHandler.handle, incomingHandler, [incoming, out]);
    response = out.take();
  } catch (cause) {
    console.error(cause);
    const error = { kind: "crashed", message: "the handler failed on this request" };
    response = Response.json({ error }, { status: 500 });
  }
  return { response, memoryBytes: memories.bytes };
}

async function buffered({ body, headers }: Request): Promise<InputStream> {
  const chunks: Uint8Array[] = [];
  const stream = (isWhole: boolean) => new InputStream(chunks, isWhole);
  if (Number(headers.get("content-length")) > MAX_BUFFERED_BYTES) return stream(false);
  let length = 0;
  try {
    for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
      chunks.push(chunk);
      length += chunk.length;
      if (length > MAX_BUFFERED_BYTES) return stream(false);
    }
  } catch {
    return stream(false);
  }
  return stream(true);
}
