import { HumanMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { mailTools, task } from "./mailbox.mjs";

const tools = mailTools.map(({ run, ...definition }) => tool(run, definition));
const model = new ChatOpenAI({ model: "gpt-4.1" }).bindTools(tools);
const messages = [new HumanMessage(task)];

let reply = await model.invoke(messages);
while (reply.tool_calls.length > 0) {
  messages.push(reply);
  for (const call of reply.tool_calls) messages.push(await tools.find(({ name }) => name === call.name).invoke(call));
  reply = await model.invoke(messages);
}
console.log(reply.text);
