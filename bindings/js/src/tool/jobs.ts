// Runs the jobs of a plan, and joins the pieces of an answer.

import { platform } from "#platform";
import { aboutConversation, ViewError } from "../errors.js";
import type { Sandbox, Viewed } from "../sandbox.js";
import type * as wit from "../wasm/wit.js";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** The pictures stay here while the component gets the rest of each outcome. */
export class Jobs {
  readonly outcomes: wit.Outcome[] = [];
  /** By job. */
  readonly viewed: (Viewed | undefined)[] = [];
  readonly #sandbox: Sandbox;
  readonly #request: Uint8Array<ArrayBuffer>;

  constructor(sandbox: Sandbox, request = "") {
    this.#sandbox = sandbox;
    this.#request = new TextEncoder().encode(request);
  }

  async run(plan: wit.Job[], wantsDigests: boolean): Promise<void> {
    const { bounds } = this.#sandbox;
    const waiting = plan.entries();
    let held = 0;
    const work = async () => {
      for (const [index, job] of waiting) {
        this.outcomes[index] = await this.#outcome(index, job, wantsDigests);
        // A small file can make a large picture, and a request can hold any number of them.
        for (const { data } of this.viewed[index]?.view.pictures ?? []) held += data.length;
        if (held > bounds.memoryBytes) {
          throw aboutConversation({ tag: "out-of-memory", val: "" }, "out-of-memory", bounds);
        }
      }
    };
    await Promise.all(Array.from({ length: platform.parallelJobs }, work));
  }

  join(pieces: wit.Piece[]): string {
    return pieces.map((piece) => this.#text(piece)).join("");
  }

  async #outcome(index: number, job: wit.Job, wantsDigest: boolean): Promise<wit.Outcome> {
    try {
      const viewed = await this.#show(job, wantsDigest);
      this.viewed[index] = viewed;
      const { view, digest } = viewed;
      const pictures = view.pictures.map((picture) => ({ ...picture, data: "" }));
      const lengths = Uint32Array.from(view.pictures, ({ data }) => data.length);
      const isWanted = wantsDigest || job.digest !== undefined;
      return {
        tag: "ok",
        val: { view: { ...view, pictures }, lengths, digest: isWanted ? digest : undefined },
      };
    } catch (error) {
      if (!(error instanceof ViewError)) throw error;
      return { tag: "err", val: { kind: error.kind, message: error.message } };
    }
  }

  async #show({ origin, options, digest }: wit.Job, wantsDigest: boolean): Promise<Viewed> {
    if (origin.tag === "path") {
      const held = digest && this.#sandbox.recall(origin.val, digest, options);
      return held || this.#sandbox.show(origin.val, options, wantsDigest || digest !== undefined);
    }
    const bytes =
      origin.tag === "span" ? this.#slice(origin.val) : new TextEncoder().encode(origin.val);
    return this.#sandbox.show({ encoding: "base64", bytes }, options);
  }

  #text(piece: wit.Piece): string {
    if (piece.tag === "text") return piece.val;
    if (piece.tag === "span") return utf8.decode(this.#slice(piece.val));
    const picture = this.viewed[piece.val.job]?.view.pictures[piece.val.picture];
    if (!picture) throw new ViewError("crashed", "a piece names no picture");
    return picture.data;
  }

  #slice({ start, end }: wit.Span): Uint8Array<ArrayBuffer> {
    return this.#request.subarray(start, end);
  }
}
