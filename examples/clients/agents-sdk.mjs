import { Agent, run, setTracingDisabled, tool } from "@openai/agents";
import { mailTools, task } from "./mailbox.mjs";

// Traces hold the conversation, and go to OpenAI whatever the base URL is.
setTracingDisabled(true);

const agent = new Agent({
  name: "Mail assistant",
  model: "gpt-4.1",
  tools: mailTools.map(({ name, description, schema, run: execute }) =>
    tool({ name, description, parameters: schema, execute }),
  ),
});
console.log((await run(agent, task)).finalOutput);
