import { z } from "zod";
import { callOf, inputObject, type Message, messageSchema, textPartsOf, type WireCall } from "../chat-messages.js";

export const blockSchema = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  input: z.unknown().optional(),
  tool_use_id: z.string().optional(),
  content: messageSchema.shape.content,
});

export type Block = z.infer<typeof blockSchema>;

/** The provider refuses an empty text block. */
export function textBlocks(message: Message): Block[] {
  return textPartsOf(message).flatMap((text) => (text ? [{ type: "text", text }] : []));
}

export function toolUseBlock(wire: WireCall): Block {
  const call = callOf(wire);
  return { type: "tool_use", id: wire.id, name: call.name, input: inputObject(call) };
}

function callIn({ id, name = "", input }: Block): WireCall {
  return { id, type: "function", function: { name, arguments: JSON.stringify(input ?? {}) } };
}

/** Each result becomes a message of its own, ahead of whatever else the turn says. */
export function messagesOfBlocks(role: string, blocks: readonly Block[]): Message[] {
  const ofType = (type: string): Block[] => blocks.filter((block) => block.type === type);
  const results = ofType("tool_result").map(({ tool_use_id: id, content }) => ({
    role: "tool",
    tool_call_id: id,
    content,
  }));
  const [texts, calls] = [ofType("text"), ofType("tool_use").map(callIn)];
  if (results.length > 0 && texts.length === 0) return results;
  return [
    ...results,
    { role, content: texts.length > 0 ? texts : null, ...(calls.length > 0 && { tool_calls: calls }) },
  ];
}
