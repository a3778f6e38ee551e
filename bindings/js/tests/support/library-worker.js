// A Worker that uses the library, and not the handler. The body is the sandbox's one file.

import { Sandbox } from "view-image";

export default {
  async fetch(request) {
    const file = new Uint8Array(await request.arrayBuffer());
    const { pathname, searchParams } = new URL(request.url);
    if (pathname === "/prepare") {
      const messages = [{ role: "user", content: "", images: [file] }];
      return new Response((await new Sandbox().tool("ollama").prepare({ messages })).body);
    }
    const { path, ...options } = JSON.parse(searchParams.get("call"));
    const sandbox = new Sandbox({ remote: { roots: ["/files"], read: async () => file } });
    const failure = ({ kind, message }) => ({ error: { kind, message } });
    return Response.json(await sandbox.view(path, options).catch(failure));
  },
};
