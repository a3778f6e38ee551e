// Finds out which model a request is for.

export interface Model {
  /** LangChain translates OpenAI's parts for every provider, but only the other has reasoning. */
  dialect: "openai-chat" | "anthropic";
  id?: string;
}

/** What LangChain's chat models and their wrappers have, as far as they do. */
interface Candidate {
  model?: unknown;
  modelName?: unknown;
  bound?: Candidate;
  _getModelInstance?(): Promise<Candidate>;
  _llmType?(): string;
}

export async function identify(given: unknown): Promise<Model> {
  const model = (given ?? {}) as Candidate;
  // One that is chosen by the run's configuration cannot be made here, and counts as unknown.
  const inner = model.bound ?? (await model._getModelInstance?.().catch(() => undefined));
  if (inner) return identify(inner);
  return {
    dialect: model._llmType?.() === "anthropic" ? "anthropic" : "openai-chat",
    id: [model.model, model.modelName].find((id): id is string => typeof id === "string"),
  };
}
