import { describe, expect, it } from "vitest";
import { answer, startUpstream } from "../support/gateway.js";
import { examplePath, runClient, testAgentLoop } from "./agent-loop.js";

const GUARD = ["--import", new URL("only-base-url.mjs", import.meta.url).href];
const CHAT = "/v1/chat/completions";
const RESPONSES = "/v1/responses";
const MESSAGES = "/v1/messages";

describe.each([
  ["openai-chat.mjs", CHAT, '"tool_call_id"'],
  ["openai-responses.mjs", RESPONSES, '"previous_response_id"'],
  ["agents-sdk.mjs", RESPONSES, '"function_call_output"'],
  ["vercel-ai.mjs", RESPONSES, '"item_reference"'],
  ["vercel-ai.mjs --stream", RESPONSES, '"stream":true'],
  ["langchain.mjs", CHAT, '"tool_call_id"'],
  ["anthropic.mjs", MESSAGES, '"tool_result"'],
  ["anthropic.mjs --stream", MESSAGES, '"stream":true'],
])("%s", (command, route, sends) => {
  const [file, ...flags] = command.split(" ");
  const run = (task, baseUrl) => runClient(process.execPath, [...GUARD, examplePath(file), task, ...flags], baseUrl);
  testAgentLoop(run, { route, sends });
});

it("ends an example that asks for another server than its base URL", async () => {
  const [base, other] = [await startUpstream(answer()), await startUpstream(answer())];
  const args = [...GUARD, "--eval", `fetch("${other.url}").catch(() => {})`];
  await expect(runClient(process.execPath, args, base.url)).rejects.toThrow("Refused a request");
  expect(other.requests).toEqual([]);
});
