const PAGE_BYTES = 1 << 16;

/** A program's compiled modules, by the names that jco gave them. */
export type Cores = Record<string, WebAssembly.Module>;

type Instantiate<Imports, Exports> = (
  core: (name: string) => WebAssembly.Module,
  imports: Imports,
  instantiateCore: (core: WebAssembly.Module, imports: WebAssembly.Imports) => WebAssembly.Instance,
) => Exports;

/** Makes fresh instances, none of whose memories can grow past a cap. */
export class Memories {
  readonly #maxPages: number;
  readonly #all: WebAssembly.Memory[] = [];

  constructor(maxBytes: number) {
    this.#maxPages = Math.floor(maxBytes / PAGE_BYTES);
  }

  get bytes(): number {
    return this.#all.reduce((sum, memory) => sum + memory.buffer.byteLength, 0);
  }

  start<I, E>(instantiate: Instantiate<I, E>, cores: Cores, imports: unknown): E {
    return instantiate(
      (name) => cores[name] as WebAssembly.Module,
      imports as I,
      (core, linked) => new WebAssembly.Instance(core, { ...linked, ...this.#memoryFor(core) }),
    );
  }

  /** The build makes each module import its memory, named by the pages that it starts with. */
  #memoryFor(core: WebAssembly.Module): WebAssembly.Imports {
    const wanted = WebAssembly.Module.imports(core).find(
      ({ module, name }) => module === "memory" && /^\d+$/.test(name),
    );
    if (!wanted) return {};
    const memory = new WebAssembly.Memory({
      initial: Number(wanted.name),
      maximum: this.#maxPages,
    });
    this.#all.push(memory);
    return { memory: { [wanted.name]: memory } };
  }
}
