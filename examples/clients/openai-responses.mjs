import OpenAI from "openai";
import { functions, runTool, task } from "./mailbox.mjs";

const client = new OpenAI();
const settings = { model: "gpt-4.1", tools: functions.map((definition) => ({ type: "function", ...definition })) };
const callsOf = ({ output }) => output.filter((item) => item.type === "function_call");

let response = await client.responses.create({ ...settings, input: task });
while (callsOf(response).length > 0) {
  const input = callsOf(response).map((call) => ({
    type: "function_call_output",
    call_id: call.call_id,
    output: runTool(call.name, JSON.parse(call.arguments)),
  }));
  response = await client.responses.create({ ...settings, previous_response_id: response.id, input });
}
console.log(response.output_text);
