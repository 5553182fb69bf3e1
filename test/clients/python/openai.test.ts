import { describe } from "vitest";
import { examplePath, runClient, testAgentLoop } from "../agent-loop.js";

const PYTHON = process.env.PYTHON ?? "python3";

describe("openai_chat.py", () => {
  const run = (task, baseUrl) => runClient(PYTHON, [examplePath("openai_chat.py"), task], baseUrl);
  testAgentLoop(run, { route: "/v1/chat/completions", sends: '"stream":true' });
});
