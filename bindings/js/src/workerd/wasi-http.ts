// The part of wasi:http that the handler imports, over a request and a response that are in memory.
// Nothing here can make a request.

const encoder = new TextEncoder();
const decoder = new TextDecoder();

class Fields {
  constructor(readonly headers: Headers) {}

  static fromList(entries: [string, Uint8Array][]): Fields {
    const pairs = entries.map(([name, value]): [string, string] => [name, decoder.decode(value)]);
    return new Fields(new Headers(pairs));
  }

  get(name: string): Uint8Array[] {
    const value = this.headers.get(name);
    return value === null ? [] : [encoder.encode(value)];
  }
}

class IoError {}

export class InputStream {
  /** It lets go of each chunk once that is read. Unless `isWhole`, an error follows the last. */
  constructor(
    readonly chunks: Uint8Array[],
    readonly isWhole: boolean,
  ) {}

  blockingRead(length: bigint): Uint8Array {
    const chunk = this.chunks.shift();
    if (!chunk) {
      throw this.isWhole ? { tag: "closed" } : { tag: "last-operation-failed", val: new IoError() };
    }
    if (chunk.length > length) this.chunks.unshift(chunk.subarray(Number(length)));
    return chunk.subarray(0, Number(length));
  }
}

class IncomingBody {
  constructor(readonly stream: () => InputStream) {}
}

export class IncomingRequest {
  constructor(
    readonly request: Request,
    readonly body: InputStream,
  ) {}

  method() {
    const { method } = this.request;
    return method === "POST" ? { tag: "post" } : { tag: "other", val: method };
  }

  pathWithQuery(): string {
    const { pathname, search } = new URL(this.request.url);
    return pathname + search;
  }

  headers(): Fields {
    return new Fields(this.request.headers);
  }

  consume(): IncomingBody {
    return new IncomingBody(() => this.body);
  }
}

class Pollable {
  block(): void {}
}

class OutputStream {
  readonly chunks: Uint8Array[] = [];

  checkWrite(): bigint {
    return 1n << 20n;
  }

  write(bytes: Uint8Array): void {
    this.chunks.push(bytes);
  }

  blockingFlush(): void {}

  subscribe(): Pollable {
    return new Pollable();
  }
}

class OutgoingBody {
  readonly stream = new OutputStream();
  isFinished = false;

  static finish(body: OutgoingBody): void {
    body.isFinished = true;
  }

  write(): OutputStream {
    return this.stream;
  }
}

class OutgoingResponse {
  readonly content = new OutgoingBody();
  status = 200;

  constructor(readonly fields: Fields) {}

  setStatusCode(status: number): void {
    this.status = status;
  }

  body(): OutgoingBody {
    return this.content;
  }
}

export class ResponseOutparam {
  #response?: OutgoingResponse;

  static set(out: ResponseOutparam, result: { val: unknown }): void {
    if (result.val instanceof OutgoingResponse) out.#response = result.val;
  }

  /** @throws If the handler did not finish one. */
  take(): Response {
    if (!this.#response?.content.isFinished) throw new Error("the handler gave no whole response");
    const { status, fields, content } = this.#response;
    const { chunks } = content.stream;
    const body = new ReadableStream({
      pull: (out) => (chunks.length > 0 ? out.enqueue(chunks.shift()) : out.close()),
    });
    return new Response(body, { status, headers: fields.headers });
  }
}

export const imports = {
  "wasi:http/types": {
    Fields,
    IncomingBody,
    IncomingRequest,
    OutgoingBody,
    OutgoingResponse,
    ResponseOutparam,
  },
  "wasi:io/error": { Error: IoError },
  "wasi:io/poll": { Pollable },
  "wasi:io/streams": { InputStream, OutputStream },
};
