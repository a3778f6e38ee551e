import type { Ending } from "./wasm/call.js";
import type * as wit from "./wasm/wit.js";

/** Roughly what an entry, or a picture, takes beside its long strings. */
const OVERHEAD_BYTES = 512;

type Answer = Ending<wit.View>;

/** What the decoders answered, up to a number of bytes. The least recently used goes first. */
export class ResultCache {
  readonly capacity: number;
  readonly #entries = new Map<string, Answer>();
  #bytes = 0;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  static key(...parts: unknown[]): string {
    return JSON.stringify(parts, (_, value) => (typeof value === "bigint" ? `${value}` : value));
  }

  get(key: string): Answer | undefined {
    const answer = this.#entries.get(key);
    if (answer) this.set(key, answer);
    return answer;
  }

  set(key: string, answer: Answer): void {
    this.#delete(key);
    if (weight(key, answer) > this.capacity) return;
    this.#entries.set(key, answer);
    this.#bytes += weight(key, answer);
    for (const oldest of this.#entries.keys()) {
      if (this.#bytes <= this.capacity) break;
      this.#delete(oldest);
    }
  }

  #delete(key: string): void {
    const answer = this.#entries.get(key);
    if (answer) this.#bytes -= weight(key, answer);
    this.#entries.delete(key);
  }
}

function weight(key: string, answer: Answer): number {
  const pictures = answer.tag === "ok" ? answer.val.pictures : [];
  return pictures.reduce(
    (sum, { data }) => sum + OVERHEAD_BYTES + data.length,
    OVERHEAD_BYTES + key.length,
  );
}
