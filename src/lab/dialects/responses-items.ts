import { z } from "zod";
import { type Message, messageSchema, type WireCall } from "../chat-messages.js";

export const itemSchema = z.looseObject({
  type: z.string().optional(),
  id: z.string().nullish(),
  role: z.string().optional(),
  content: messageSchema.shape.content,
  output: messageSchema.shape.content,
  call_id: z.string().optional(),
  name: z.string().optional(),
  arguments: z.string().optional(),
  input: z.string().optional(),
});

export type Item = z.infer<typeof itemSchema>;

export function callItem(call: WireCall): Item {
  return call.type === "custom"
    ? { type: "custom_tool_call", call_id: call.id, name: call.custom.name, input: call.custom.input }
    : { type: "function_call", call_id: call.id, name: call.function.name, arguments: call.function.arguments };
}

function callIn({ type, call_id: id, name = "", arguments: args = "", input = "" }: Item): WireCall | undefined {
  if (type === "function_call") return { id, type: "function", function: { name, arguments: args } };
  return type === "custom_tool_call" ? { id, type: "custom", custom: { name, input } } : undefined;
}

/** Calls join the assistant message before them. Items that Chat Completions lacks, such as reasoning, are left out. */
export function messagesOfItems(items: readonly Item[]): Message[] {
  const messages: Message[] = [];
  for (const item of items) {
    const call = callIn(item);
    const last = messages.at(-1);
    if (call && last?.role === "assistant") last.tool_calls = [...(last.tool_calls ?? []), call];
    else if (call) messages.push({ role: "assistant", content: null, tool_calls: [call] });
    else if (item.type?.endsWith("_call_output"))
      messages.push({ role: "tool", tool_call_id: item.call_id, content: item.output });
    else if (item.role) messages.push({ role: item.role, content: item.content });
  }
  return messages;
}
