import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { mailTools, task } from "./mailbox.mjs";

const tools = Object.fromEntries(
  mailTools.map(({ name, description, schema, run }) => [
    name,
    tool({ description, inputSchema: schema, execute: run }),
  ]),
);
const generate = process.argv.includes("--stream") ? streamText : generateText;
const result = await generate({ model: openai("gpt-4.1"), prompt: task, tools, stopWhen: stepCountIs(5) });
console.log(await result.text);
