// Loaded first by each worker thread: adds up the nanoseconds that are spent in the components.
//
// A call lasts from the allocation for its first argument until its result is freed. That is what
// any caller of the component pays on this engine, and what wasmtime's own call covers.

const clock = require("node:worker_threads").getEnvironmentData("clock");
const { Instance } = WebAssembly;

WebAssembly.Instance = class {
  constructor(module, imports) {
    let start;
    const begin = () => {
      start ??= process.hrtime.bigint();
    };
    const end = () => Atomics.add(clock, 0, process.hrtime.bigint() - start);
    this.exports = { ...new Instance(module, imports).exports };
    for (const [name, exported] of Object.entries(this.exports)) {
      if (!name.startsWith("cabi_")) continue;
      this.exports[name] = (...args) => {
        begin();
        const result = exported(...args);
        if (name.startsWith("cabi_post_")) end();
        return result;
      };
    }
  }
};
