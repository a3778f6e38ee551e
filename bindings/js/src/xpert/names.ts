// What Xpert shows of the plugin and of its middleware.

import version from "../generated/version.js";

const icon = { type: "emoji", value: "🖼️" };
const description = "Lets an agent look at the image files in its sandbox.";

export const PLUGIN = {
  name: "view-image-xpert",
  version,
  category: "middleware",
  displayName: "view-image",
  description,
  author: "view-image",
  icon,
};

export const MIDDLEWARE = {
  name: "ViewImageMiddleware",
  label: { en_US: "View image", zh_Hans: "查看图片" },
  description: { en_US: description, zh_Hans: "让智能体查看其沙箱里的图片文件。" },
  icon,
  configSchema: {
    type: "object",
    additionalProperties: false,
    properties: {
      compressionPercent: {
        type: "integer",
        minimum: 0,
        maximum: 100,
        default: 100,
        title: { en_US: "Picture size, in percent", zh_Hans: "图片尺寸（百分比）" },
        description: {
          en_US: "Each side, as a share of the size that suits the model. Less costs fewer tokens.",
          zh_Hans: "每条边相对于适合该模型的尺寸的比例。数值越小，消耗的 token 越少。",
        },
      },
    },
  },
};
