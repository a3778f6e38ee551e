// The plugin that Xpert loads. It has the name of Xpert's own middleware, so agents need no change.

import { Logger } from "@nestjs/common";
import { OnEvent } from "@nestjs/event-emitter";
import * as sdk from "@xpert-ai/plugin-sdk";
import { viewImageMiddleware } from "../langchain/index.js";
import { noOthers } from "../options.js";
import { describeFiles } from "./metadata.js";
import { MIDDLEWARE, PLUGIN } from "./names.js";
import { type Artifacts, publishPreviews, type WorkspaceFiles } from "./previews.js";
import { type Draft, validate } from "./validator.js";
import { sandboxOf, withoutScheme } from "./workspace.js";

interface Context {
  runtime?: { capabilities?: { require(capability: unknown): unknown } };
}

const logger = new Logger(PLUGIN.name);

class Strategy {
  readonly meta = MIDDLEWARE;

  createMiddleware(options?: { compressionPercent?: number } | null, context?: Context) {
    const { compressionPercent, ...others } = options ?? {};
    noOthers(others);
    const capabilities = context?.runtime?.capabilities;
    return viewImageMiddleware({
      sandbox: sandboxOf,
      compressionPercent,
      rewrite: withoutScheme,
      async annotate(files, toolCallId) {
        const metadata = describeFiles(files, toolCallId);
        if (!capabilities || files.length === 0) return { metadata };
        try {
          const store = capabilities.require(sdk.WorkspaceFilesRuntimeCapability) as WorkspaceFiles;
          const artifacts = capabilities.require(sdk.ArtifactsRuntimeCapability) as Artifacts;
          return { metadata, artifact: await publishPreviews(files, store, artifacts) };
        } catch (error) {
          logger.warn(`The model gets the pictures, but the chat has no preview: ${error}`);
          return { metadata };
        }
      },
    });
  }
}

class Validator {
  check({ draft }: { draft: Draft }) {
    return validate(draft);
  }
}

class ViewImageModule {}

// NestJS takes only TypeScript's older kind of decorator, which is a plain call.
const check = Object.getOwnPropertyDescriptor(Validator.prototype, "check") ?? {};
OnEvent("xpert.validate")(Validator.prototype, "check", check);
sdk.AgentMiddlewareStrategy(MIDDLEWARE.name)(Strategy);
sdk.XpertServerPlugin({ providers: [Strategy, Validator] })(ViewImageModule);

export default {
  meta: PLUGIN,
  register: () => ({ module: ViewImageModule as new () => object, global: true }),
};
