import { messageOf } from "../../errors.js";
import type { Conversation, TextPart, ToolCall, ToolDefinition } from "../../protocols/conversation.js";
import type { Reply } from "../../protocols/protocol.js";
import { openLineFile } from "./line-file.js";
import { maskSecrets } from "./mask.js";

/** Stand-ins with no content, which the gateway reads as it read what they stand for. */
const UNSEEN_INPUT = { type: "file" };
const MEDIA = { type: "image_url" };

interface RequestMeta {
  readonly app: string;
  readonly requestId: string;
}

/** A reply with its calls as the gate saw them, which is after references are expanded. */
type RecordedReply = Pick<Reply, "choices" | "unseenInput">;

export interface Recorder {
  /**
   * Call it for each reply that the gate decides on, with the conversation as the client sent it (restored, not edited).
   * For a request that the sentinel refused, `reply` is undefined. It never throws and never waits.
   */
  record(conversation: Conversation, reply: RecordedReply | undefined, meta: RequestMeta): void;
  /** Writes what is queued. */
  close(): Promise<void>;
}

/** Throws an `InputError` if the file cannot be opened. `onError` hears of each later cause of loss once. */
export function openRecorder(file: string, onError: (error: Error) => void): Recorder {
  const causes = new Set<string>();
  const report = (error: unknown): void => {
    const cause = messageOf(error);
    if (causes.has(cause)) return;
    causes.add(cause);
    onError(new Error(`${file}: some requests are not recorded (${cause}). Traffic is not affected.`));
  };
  const lines = openLineFile(file, report);
  return {
    record(conversation, reply, meta): void {
      try {
        for (const line of linesOf(conversation, reply, meta)) lines.append(line);
      } catch (error) {
        report(error);
      }
    },
    close: lines.close,
  };
}

function contentOf(parts: readonly TextPart[], standIns: readonly object[]): unknown {
  if (parts.length <= 1 && standIns.length === 0) return parts[0]?.text ?? "";
  return [...parts.map(({ text }) => ({ type: "text", text })), ...standIns];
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
function messagesOf({ turns }: Conversation, unseenInput: boolean): object[] {
  if (turns.length === 0 && unseenInput) return [{ role: "user", content: [UNSEEN_INPUT] }];
  const marked = unseenInput ? turns.find(({ role }) => role !== "assistant") : undefined;
  const ids = new Map<ToolCall | undefined, string>();
  return turns.map((turn, at) => {
    const content = contentOf(turn.parts, [
      ...(turn.opaque ? [MEDIA] : []),
      ...(turn === marked ? [UNSEEN_INPUT] : []),
    ]);
    if (turn.role === "tool") return { role: "tool", tool_call_id: ids.get(turn.call) ?? "call_unknown", content };
    if (turn.role !== "assistant") return { role: turn.role, content };
    for (const [position, call] of turn.calls.entries()) ids.set(call, `call_${at}_${position}`);
    return assistantMessage(content, turn.calls, at);
  });
}

function toolOf({ name, description, parameters }: ToolDefinition): object {
  return { type: "function", function: { name, description: description?.text, parameters } };
}

/**
 * One trace for each choice of the reply, in Chat Completions form whatever the protocol was. Its replay can differ
 * from the live decisions, since references are expanded, secrets are masked, and of a hosted tool only a mark is left.
 */
function linesOf(conversation: Conversation, reply: RecordedReply | undefined, meta: RequestMeta): string[] {
  const history = messagesOf(conversation, conversation.unseenInput || reply?.unseenInput === true);
  return (reply?.choices ?? [{ text: "", calls: [] }]).map(({ text, calls }) =>
    maskSecrets(
      JSON.stringify({
        version: 1,
        id: meta.requestId,
        recorded: { at: new Date().toISOString(), app: meta.app },
        model: conversation.model,
        tools: conversation.tools.map(toolOf),
        messages: [...history, assistantMessage(text, calls, history.length)],
      }),
    ),
  );
}
