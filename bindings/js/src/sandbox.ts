import { platform } from "#platform";
import { ResultCache } from "./cache.js";
import { type Content, Engine } from "./engine.js";
import { aboutImage, ViewError } from "./errors.js";
import {
  type Bounds,
  bounds,
  copyOfBytes,
  forGuest,
  invalid,
  type Limits,
  noOthers,
  type Options,
  text,
} from "./options.js";
import type { DirectoryOptions } from "./platform.js";
import { type Remote, remoteTree } from "./remote.js";
import { type FoundFile, search, type Tree } from "./search.js";
import { Tool } from "./tool/index.js";
import type { ToolSettings } from "./tool/settings.js";
import type * as wit from "./wasm/wit.js";

export interface SandboxOptions extends DirectoryOptions {
  /** In place of `roots` and `mounts`. `home` and `workingDirectory` are then on its side too. */
  remote?: Remote;
  /** A profile name, a model id, or the text of a JSON profile. Default: `portable`. */
  profile?: string;
  limits?: Limits;
  engine?: Engine;
}

/** @internal */
export interface Viewed {
  view: wit.View;
  digest?: string;
  file?: FoundFile;
}

let sharedEngine: Engine | undefined;
let sandboxes = 0;

/** The files that may be read, and the limits on showing them. With no roots, it reads none. */
export class Sandbox {
  /** @internal */
  readonly engine: Engine;
  /** @internal */
  readonly bounds: Bounds;
  readonly #id = ++sandboxes;
  readonly #tree: Tree;
  readonly #gate = platform.gate();
  /** @internal */
  readonly profile: string | undefined;

  /** @throws If a directory cannot be opened, or an option is not valid. */
  constructor(options: SandboxOptions = {}) {
    const { roots, mounts, home, workingDirectory, remote, profile, limits, engine, ...others } =
      options;
    noOthers(others);
    if (remote && (roots || mounts)) {
      throw new ViewError("invalid-options", "a sandbox is local or remote: make one for each");
    }
    this.#tree = remote
      ? remoteTree(remote, { home, workingDirectory })
      : platform.directories({ roots, mounts, home, workingDirectory });
    this.profile = text("profile", profile);
    this.bounds = bounds(limits ?? {}, platform.defaultMemoryBytes);
    sharedEngine ??= new Engine();
    this.engine = engine ?? sharedEngine;
  }

  /** The roots' names, as the model sees them. */
  get roots(): string[] {
    return [...this.#tree.roots];
  }

  /**
   * Shows the image at `path`, which is relative to a root or absolute inside one.
   * @throws {ViewError}
   */
  async view(path: string, options: Options = {}): Promise<wit.View> {
    if (typeof path !== "string") throw invalid("the path", "a string", path);
    return (await this.show(path, this.guestOptions(options))).view;
  }

  /**
   * Shows the contents of an image file. `name` only labels the text.
   * @throws {ViewError}
   */
  async viewBytes(
    image: Uint8Array | ArrayBuffer,
    { name, ...options }: Options & { name?: string } = {},
  ): Promise<wit.View> {
    const bytes = copyOfBytes("the image", image);
    const content: Content = { name: text("name", name), encoding: "bytes", bytes };
    return (await this.show(content, this.guestOptions(options))).view;
  }

  /**
   * The `view_image` tool and the guard on requests, for one wire format.
   * @throws {ViewError} If a setting or the profile is not valid.
   */
  tool(dialect: wit.Dialect, settings: ToolSettings = {}): Tool {
    return new Tool(this, dialect, settings);
  }

  /** @internal */
  guestOptions(options: Options): wit.Options {
    return forGuest({ ...options, profile: options.profile ?? this.profile }, this.bounds);
  }

  /** @internal The one way by which every image reaches the decoders. */
  show(image: string | Content, options: wit.Options, wantsDigest = false): Promise<Viewed> {
    return this.#gate.pass(() => this.#show(image, options, wantsDigest));
  }

  async #show(
    image: string | Content,
    options: wit.Options,
    wantsDigest: boolean,
  ): Promise<Viewed> {
    const { engine, bounds } = this;
    const isPath = typeof image === "string";
    const content = isPath ? await search(image, this.#tree, options, engine, bounds) : image;
    const { ending, digest } = await engine.render(content, options, bounds, wantsDigest);
    if (ending.tag !== "ok") throw aboutImage(ending, content.name, bounds);
    if (isPath && wantsDigest) engine.cache.set(this.#referenceKey(image, digest, options), ending);
    return { view: copy(ending.val), digest, file: content.file };
  }

  /** @internal The view that a reference stands for, if it is still held. It spares a read. */
  recall(path: string, digest: string, options: wit.Options): Viewed | undefined {
    const ending = this.engine.cache.get(this.#referenceKey(path, digest, options));
    return ending?.tag === "ok" ? { view: copy(ending.val), digest } : undefined;
  }

  #referenceKey(path: string, digest: string | undefined, options: wit.Options): string {
    return ResultCache.key(this.#id, path, digest, options);
  }
}

/** One that the caller may change without changing the cache's. The strings are shared. */
function copy(view: wit.View): wit.View {
  const pictures = view.pictures.map((picture) => ({
    ...picture,
    region: { ...picture.region },
    content: { ...picture.content },
  }));
  return { ...view, source: { ...view.source }, pictures };
}
