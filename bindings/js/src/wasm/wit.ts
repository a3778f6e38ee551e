// The types of the WIT, as jco writes them.

export type * from "../generated/conversation/interfaces/exports/view-image-tool-conversation.js";
export type {
  Entry,
  Fact,
  Finding,
  nextStep,
  Step,
} from "../generated/files/interfaces/exports/view-image-tool-remote.js";
export type { Image, render } from "../generated/files/interfaces/view-image-tool-images.js";
export type {
  Alias,
  Detail,
  Error,
  Fault,
  Region,
  Source,
} from "../generated/files/interfaces/view-image-tool-types.js";
