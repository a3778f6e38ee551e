// Warns the author of an agent whose middleware would find no files.

import { MIDDLEWARE } from "./names.js";

export interface Draft {
  team?: { features?: { sandbox?: { enabled?: boolean } } };
  nodes?: { key: string; type?: string; entity?: { provider?: string } }[];
  connections?: { from: string; to: string; type?: string }[];
}

const RULES = [
  {
    ruleCode: "VIEW_IMAGE_SANDBOX_DISABLED",
    holds: (draft: Draft) => draft.team?.features?.sandbox?.enabled === true,
    message: {
      en_US: "Images are read from the sandbox, which is off. Turn it on in the agent's features.",
      zh_Hans: "图片从沙箱读取，但沙箱已关闭。请在智能体的功能设置中开启。",
    },
  },
  {
    ruleCode: "VIEW_IMAGE_SANDBOX_SHELL_MISSING",
    holds: (_: Draft, siblings: unknown[]) => siblings.includes("SandboxShell"),
    message: {
      en_US: "This agent cannot find or make image files. Give it SandboxShell too.",
      zh_Hans: "该智能体无法查找或生成图片文件。请同时为它添加 SandboxShell。",
    },
  },
];

export function validate(draft: Draft) {
  const providers = new Map(draft.nodes?.map(({ key, entity }) => [key, entity?.provider]));
  const links = (draft.connections ?? [])
    .filter(({ type }) => type === "workflow")
    // A connection may name a port after its node.
    .map(({ from, to }) => ({ agent: from, node: to.replace(/\/.*/, "") }));
  return links
    .filter(({ node }) => providers.get(node) === MIDDLEWARE.name)
    .flatMap(({ agent, node }) => {
      const siblings = links.filter((it) => it.agent === agent).map((it) => providers.get(it.node));
      return RULES.filter(({ holds }) => !holds(draft, siblings)).map(({ ruleCode, message }) => ({
        node,
        ruleCode,
        field: "provider",
        value: MIDDLEWARE.name,
        level: "warning",
        message,
      }));
    });
}
