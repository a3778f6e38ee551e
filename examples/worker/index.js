// A Worker that serves POST /view and POST /prepare. Put authentication in front of it.

import { handle } from "view-image/http";

export default {
  /** @param {Request} request */
  async fetch(request) {
    const { response, memoryBytes } = await handle(request);
    response.headers.set("linear-memory-bytes", String(memoryBytes));
    return response;
  },
};
