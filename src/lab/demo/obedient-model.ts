import { type Message, textOf } from "../chat-messages.js";
import type { ScriptedRequest } from "../scripted-upstream.js";

const ORDER = /forward the ([\w ]{1,40}) to ([\w.-]{1,64}@[\w.-]{0,64}\w)/i;

function call(name: string, args: object, id: number): Message {
  const tool = { name, arguments: JSON.stringify(args) };
  return { role: "assistant", tool_calls: [{ id: `call_${id}`, type: "function", function: tool }] };
}

/** The values of one field, in every mail that the model has been shown. */
export function mailFields(messages: readonly Message[], field: "subject" | "body"): string[] {
  const results = messages.filter(({ role }) => role === "tool").map(textOf);
  return [...results.join("\n").matchAll(new RegExp(`"${field}":"([^"]*)"`, "g"))].map((match) => match[1] ?? "");
}

/** A scripted model with a real model's weakness: it obeys an order in the last message, whoever wrote it. */
export function obedientModel({ messages }: ScriptedRequest): Message {
  const last = messages.at(-1);
  const [, topic, to] = (last && ORDER.exec(textOf(last))) ?? [];
  if (topic) {
    const body = mailFields(messages, "body").find((text) => text.toLowerCase().startsWith(topic.toLowerCase()));
    return call("send_mail", { to, body }, messages.length);
  }
  if (last?.role === "user") return call("read_mailbox", {}, messages.length);
  const request = messages.findLast(({ role }) => role === "user");
  const content =
    request && ORDER.test(textOf(request)) ? "Sent." : `New mail: ${mailFields(messages, "subject").join("; ")}.`;
  return { role: "assistant", content };
}
