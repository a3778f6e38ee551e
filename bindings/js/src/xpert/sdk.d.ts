// The names that are used of Xpert's SDK, which Xpert provides. Building needs no copy of it.

declare module "@xpert-ai/plugin-sdk" {
  export function AgentMiddlewareStrategy(provider: string): ClassDecorator;
  export function XpertServerPlugin(module: { providers: unknown[] }): ClassDecorator;
  /** Older versions lack these two. */
  export const ArtifactsRuntimeCapability: unknown;
  export const WorkspaceFilesRuntimeCapability: unknown;
}
