import Anthropic from "@anthropic-ai/sdk";
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
import { mailTools, task } from "./mailbox.mjs";

const message = await new Anthropic().beta.messages.toolRunner({
  model: "claude-sonnet-4-6",
  max_tokens: 1024,
  messages: [{ role: "user", content: task }],
  tools: mailTools.map(({ schema, ...definition }) => betaZodTool({ ...definition, inputSchema: schema })),
  stream: process.argv.includes("--stream"),
});
console.log(message.content.map((block) => block.text ?? "").join(""));
