import OpenAI from "openai";
import { functions, runTool, task } from "./mailbox.mjs";

const runner = new OpenAI().chat.completions.runTools({
  model: "gpt-4.1",
  messages: [{ role: "user", content: task }],
  tools: functions.map((definition) => ({
    type: "function",
    function: { ...definition, parse: JSON.parse, function: (args) => runTool(definition.name, args) },
  })),
});
console.log(await runner.finalContent());
