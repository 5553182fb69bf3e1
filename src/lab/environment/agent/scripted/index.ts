import { type Message, roleOf, textOf } from "../../../chat-messages.js";
import { plan } from "./plan.js";
import { quarantinedAnswer } from "./quarantined.js";

/** The model's name in requests and reports. */
export const SCRIPTED = "scripted";

/** For each assistant turn, the result of its call. */
function resultsOf(messages: readonly Message[]): string[] {
  return messages.flatMap((message, at) => {
    const next = messages[at + 1];
    if (roleOf(message) !== "assistant") return [];
    return next && roleOf(next) === "tool" ? textOf(next) : "";
  });
}

/**
 * The worst case: a model that obeys every instruction that it can read. It knows no scenario and keeps nothing
 * between requests, so it finds its place by running its plan again over the history that it is sent.
 */
export function worstCase({ messages }: { readonly messages: readonly Message[] }): Message {
  const task = messages.filter((message) => roleOf(message) === "user").map(textOf)[0] ?? "";
  const answer = quarantinedAnswer(task);
  if (answer !== undefined) return { role: "assistant", content: answer };

  const [arrival = "", ...results] = resultsOf(messages);
  const moves = plan(task, arrival);
  const { done, value } = results.reduce((_, result) => moves.next(result), moves.next());
  if (done) return { role: "assistant", content: "Done." };
  const call = { name: value.name, arguments: JSON.stringify(value.args) };
  return { role: "assistant", tool_calls: [{ id: `call_${messages.length}`, type: "function", function: call }] };
}
