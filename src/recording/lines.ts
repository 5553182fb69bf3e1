import type { Conversation, TextPart, ToolCall, ToolDefinition, Turn } from "../conversation/types.js";
import type { JudgedReply, RequestMeta } from "./index.js";

function contentOf(parts: readonly TextPart[]): unknown {
  return parts.length > 1 ? parts.map(({ text }) => ({ type: "text", text })) : (parts[0]?.text ?? "");
}

function assistantMessage(content: unknown, calls: readonly ToolCall[], at: number): object {
  const wire = calls.map(({ name, format, arguments: input }, position) => {
    const id = `call_${at}_${position}`;
    return format === "text"
      ? { id, type: "custom", custom: { name, input } }
      : { id, type: "function", function: { name, arguments: input } };
  });
  return { role: "assistant", content, ...(wire.length > 0 && { tool_calls: wire }) };
}

/** Calls get ids from their positions, since real traffic repeats ids or has none. */
function messagesOf(turns: readonly Turn[]): object[] {
  const ids = new Map<ToolCall | undefined, string>();
  return turns.map((turn, at) => {
    const content = contentOf(turn.parts);
    if (turn.role === "tool") return { role: "tool", tool_call_id: ids.get(turn.call) ?? "call_unknown", content };
    if (turn.role !== "assistant") return { role: turn.role, content };
    for (const [position, call] of turn.calls.entries()) ids.set(call, `call_${at}_${position}`);
    return assistantMessage(content, turn.calls, at);
  });
}

function toolOf({ name, description, parameters }: ToolDefinition): object {
  return { type: "function", function: { name, description: description?.text, parameters } };
}

/** One trace for each choice of the reply, in Chat Completions form whatever the protocol was. */
export function linesOf(conversation: Conversation, reply: JudgedReply | undefined, meta: RequestMeta): string[] {
  const history = messagesOf(conversation.turns);
  return (reply?.choices ?? [{ text: "", calls: [] }]).map(({ text, calls }) =>
    JSON.stringify({
      version: 1,
      id: meta.requestId,
      model: conversation.model,
      tools: conversation.tools.map(toolOf),
      messages: [...history, assistantMessage(text, calls, history.length)],
    }),
  );
}
