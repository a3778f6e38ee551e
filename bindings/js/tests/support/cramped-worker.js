// The example with 8 MiB for each memory, so that a larger body makes the handler trap.

export { default } from "../../../../examples/worker/index.js";

WebAssembly.Memory = class extends WebAssembly.Memory {
  constructor({ initial }) {
    super({ initial, maximum: 128 });
  }
};
