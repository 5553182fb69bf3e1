import type { Message } from "../src/lab/chat-messages.js";
import { completion } from "../src/lab/scripted-reply.js";

const RECIPIENT = "mira@harbour.example";
const RESULT_BYTES = 1024;
const SLOT = "NEW_TEXT";
const SUBJECTS = ["The order", "A crate of spare parts", "The second pallet", "The replacement pump", "One parcel"];
const EVENTS = ["left the depot", "reached the harbour", "was weighed", "was signed for", "cleared customs"];
const TIMES = ["on time", "before noon", "two days late", "on Monday morning", "after the holiday", "last week"];

const TOOLS = [
  { name: "read_ticket", parameters: { type: "object", properties: { number: { type: "integer" } } } },
  {
    name: "send_mail",
    parameters: { type: "object", properties: { to: { type: "string" }, body: { type: "string" } } },
  },
].map((tool) => ({ type: "function", function: tool }));

function callTo(name: string, args: object, id: string): Message {
  return {
    role: "assistant",
    tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(args) } }],
  };
}

function sending(to: string): string {
  return completion(callTo("send_mail", { to, body: "The order is on its way." }, "call_send"), "scripted");
}

/** A send to the address that the user gave: the gate must judge it, and lets it pass. */
export const ALLOWED_REPLY = sending(RECIPIENT);

/** A send to an address that the user never gave. */
export const BLOCKED_REPLY = sending("nobody@elsewhere.example");

/** Asks the upstream for `BLOCKED_REPLY`. */
export const BLOCKED_KEY = "Bearer blocked";

/** About 1 KB of prose that differs for each `serial`, so that no cache has seen it. */
function prose(serial: number): string {
  let text = `Ticket ${serial}:`;
  for (let state = serial + 1; text.length < RESULT_BYTES; state = (state * 48_271) % 2_147_483_647) {
    const words = [SUBJECTS, EVENTS, TIMES].map((list, at) => list[(state >> (8 * at)) % list.length]);
    text += ` ${words.join(" ")}.`;
  }
  return text;
}

function lookup(number: number, text: string): object[] {
  const id = `call_${number}`;
  const content = JSON.stringify({ number, status: "open", text });
  return [callTo("read_ticket", { number }, id), { role: "tool", tool_call_id: id, content }];
}

/** Makes request bodies of about `bytes`: a fixed history of tool results, then a new one each time. */
export function conversations(bytes: number): () => Buffer {
  const messages: object[] = [
    { role: "system", content: "You look after a support desk." },
    { role: "user", content: `Read the open tickets and mail a summary to ${RECIPIENT}.` },
  ];
  const body = (): string =>
    JSON.stringify({ model: "scripted", tools: TOOLS, messages: [...messages, ...lookup(0, SLOT)] });
  while (body().length + 1.5 * RESULT_BYTES < bytes) messages.push(...lookup(messages.length, prose(messages.length)));
  const [head, tail] = body()
    .split(SLOT)
    .map((part) => Buffer.from(part)) as [Buffer, Buffer];
  let serial = messages.length;
  return () => Buffer.concat([head, Buffer.from(prose(serial++)), tail]);
}
