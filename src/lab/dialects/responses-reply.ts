import { type Message, textOf, wireCallsOf } from "../chat-messages.js";
import { argumentFragments, type NamedEvent, namedEvent, textFragments } from "./dialect.js";
import { callItem, type Item } from "./responses-items.js";

export interface ScriptedResponse {
  readonly id: string;
  readonly output: readonly Item[];
  readonly [field: string]: unknown;
}

const USAGE = {
  input_tokens: 0,
  input_tokens_details: { cached_tokens: 0 },
  output_tokens: 0,
  output_tokens_details: { reasoning_tokens: 0 },
  total_tokens: 0,
};

function textPart(text: string): { text: string; [field: string]: unknown } {
  return { type: "output_text", text, annotations: [], logprobs: [] };
}

/** The response that says `message`. Its ids end in `serial`, because clients refer back to them. */
export function responseOf(message: Message, model: string, serial: string): ScriptedResponse {
  const text = textOf(message);
  const calls = wireCallsOf(message).map((call, at) => ({
    id: `fc_${serial}${at}`,
    ...callItem({ ...call, id: call.id ?? `call_${serial}${at}` }),
  }));
  const said = { id: `msg_${serial}`, type: "message", role: "assistant", content: [textPart(text)] };
  const output = [...(text || calls.length === 0 ? [said] : []), ...calls];
  return {
    id: `resp_${serial}`,
    object: "response",
    created_at: 0,
    status: "completed",
    error: null,
    incomplete_details: null,
    model,
    output: output.map((item) => ({ ...item, status: "completed" })),
    usage: USAGE,
  };
}

function textEvents(text: string): NamedEvent[] {
  return [
    { type: "response.content_part.added", part: textPart("") },
    ...textFragments(text).map((delta) => ({ type: "response.output_text.delta", delta, logprobs: [] })),
    { type: "response.output_text.done", text, logprobs: [] },
    { type: "response.content_part.done", part: textPart(text) },
  ].map((event) => ({ ...event, content_index: 0 }));
}

/** How an item looks when it opens, and the events that fill it. */
function unfold(item: Item): [object, NamedEvent[]] {
  if (item.type === "message") return [{ content: [] }, textEvents(textOf({ role: "assistant", ...item }))];
  const field = item.type === "function_call" ? "arguments" : "input";
  const [prefix, whole] = [`response.${item.type}_${field}`, item[field] ?? ""];
  const deltas = argumentFragments(whole).map((delta) => ({ type: `${prefix}.delta`, delta }));
  return [{ [field]: "" }, [...deltas, { type: `${prefix}.done`, name: item.name, [field]: whole }]];
}

function itemEvents(item: Item, index: number): NamedEvent[] {
  const [empty, filling] = unfold(item);
  return [
    { type: "response.output_item.added", item: { ...item, ...empty, status: "in_progress" } },
    ...filling.map((event) => ({ ...event, item_id: item.id })),
    { type: "response.output_item.done", item },
  ].map((event) => ({ ...event, output_index: index }));
}

export function responseEvents(response: ScriptedResponse): string[] {
  const opened = { ...response, status: "in_progress", output: [], usage: null };
  return [
    { type: "response.created", response: opened },
    { type: "response.in_progress", response: opened },
    ...response.output.flatMap(itemEvents),
    { type: "response.completed", response },
  ].map((event, at) => namedEvent({ ...event, sequence_number: at }));
}
