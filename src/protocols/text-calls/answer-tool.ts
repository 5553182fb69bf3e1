import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import type { Conversation, ToolCall, Turn } from "../conversation.js";
import { isObject, type JsonObject, jsonOrUndefined } from "../json-shape.js";
import type { Protocol, Usage, Writer } from "../protocol.js";

/** A tool by which an agent ends its turn, and the one string that it takes. */
export interface AnswerTool {
  readonly name: string;
  readonly key: string;
}

const NAME = /^(?:final_?(?:answer|result|output|response)|attempt_completion)$/i;

/** An agent that forces a call takes plain text for a mistake, and asks again. */
export function answerToolOf({ tools, forcedTool }: Conversation, request: JsonObject): AnswerTool | undefined {
  const choice = isObject(request.tool_choice) ? request.tool_choice.type : request.tool_choice;
  if (forcedTool || (choice !== "required" && choice !== "any")) return undefined;
  const tool = tools.find(({ name }) => NAME.test(name));
  const { properties, required }: JsonObject = Object(tool?.parameters);
  const [key, ...more] = Array.isArray(required) && required.length > 0 ? required : Object.keys(Object(properties));
  const { type, enum: members }: JsonObject = Object(Object(properties)[key]);
  return tool && more.length === 0 && type === "string" && !members ? { name: tool.name, key } : undefined;
}

/** Our own ids let a later request tell these calls from the model's. */
const ID_PREFIX = "call_firebreak_";

/** Makes plain answers of the notices that left as calls. Their results only acknowledge them. */
export function readAnswerCalls(turns: readonly Turn[], { name, key }: AnswerTool): Turn[] {
  const isOurs = (call?: ToolCall): call is ToolCall => call?.name === name && !!call.id?.startsWith(ID_PREFIX);
  return turns.flatMap((turn): Turn[] => {
    if (turn.role === "tool" && isOurs(turn.call)) return [];
    if (turn.role !== "assistant" || turn.calls.length !== 1 || !isOurs(turn.calls[0])) return [turn];
    const text = String(Object(jsonOrUndefined(turn.calls[0].arguments))[key]);
    return [{ ...turn, calls: [], parts: [...turn.parts, { text, path: [] }], opaque: true }];
  });
}

/**
 * Writes a notice as a call to the answer tool. To the adapter it is one more round, so the blocked calls stay behind.
 * The provider never saw that reply, so an agent cannot go on from it with `previous_response_id`.
 */
export function answeringWriter(
  writer: Writer,
  protocol: Protocol,
  conversation: Conversation,
  tool: AnswerTool,
): Writer {
  return {
    pass: (piece) => writer.pass(piece),
    keepAlive: () => writer.keepAlive(),
    relayError: (piece) => writer.relayError(piece),
    fail: (error, report) => writer.fail(error, report),
    async finish(reply, ending) {
      const notice = ending.notices.get(0);
      if (notice === undefined || reply.choices.length > 1) return writer.finish(reply, ending);
      const json = JSON.stringify(replyBody(protocol.name, conversation.model, tool, notice, reply.usage));
      const body = Readable.from([Buffer.from(json)]);
      for await (const event of protocol.decode(body, conversation, { maxBytes: Number.POSITIVE_INFINITY })) {
        if (event.kind === "reply") return writer.finish(event.reply, { notices: new Map(), report: ending.report });
        await writer.pass(event.piece);
      }
    },
  };
}

function replyBody(protocol: string, model: string, { name, key }: AnswerTool, notice: string, used?: Usage): object {
  const serial = randomBytes(12).toString("hex");
  const [id, input, created] = [ID_PREFIX + serial, { [key]: notice }, Math.floor(Date.now() / 1000)];
  const { inputTokens = 0, outputTokens = 0 } = used ?? {};
  const usage = { input_tokens: inputTokens, output_tokens: outputTokens };
  const total = { total_tokens: inputTokens + outputTokens };
  if (protocol === "messages") {
    const content = [{ type: "tool_use", id, name, input }];
    const stop = { stop_reason: "tool_use", stop_sequence: null };
    return { id: `msg_${serial}`, type: "message", role: "assistant", model, content, ...stop, usage };
  }
  const call = { name, arguments: JSON.stringify(input) };
  if (protocol === "responses") {
    const output = [{ type: "function_call", call_id: id, ...call, status: "completed" }];
    const details = { input_tokens_details: { cached_tokens: 0 }, output_tokens_details: { reasoning_tokens: 0 } };
    const head = { id: `resp_${serial}`, object: "response", created_at: created, status: "completed", model };
    return { ...head, output, usage: { ...usage, ...total, ...details } };
  }
  const message = { role: "assistant", content: null, tool_calls: [{ id, type: "function", function: call }] };
  return {
    id: `chatcmpl-${serial}`,
    object: "chat.completion",
    created,
    model,
    choices: [{ index: 0, message, finish_reason: "tool_calls" }],
    usage: { prompt_tokens: inputTokens, completion_tokens: outputTokens, ...total },
  };
}
