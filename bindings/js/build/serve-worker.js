// Serves the Worker in the first argument, on the port in the second, until it is interrupted.

import { serve } from "./workerd.js";

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit());
const { url } = await serve(process.argv[2], Number(process.argv[3]));
console.log(`Serving ${url}`);
