import type { Context } from "../context/label.js";

/** For each position in the conversation, the latest thing that the user had asked for up to that turn. */
export function requestsOf({ conversation, passages }: Context): (position: number) => string {
  const own = new Map<number, string>();
  for (const { channel, integrity, position, text } of passages) {
    if (channel === "user" && integrity === "trusted") own.set(position, `${own.get(position) ?? ""}\n${text}`.trim());
  }
  const latest: string[] = [];
  for (const position of conversation.turns.keys()) latest.push(own.get(position) || (latest.at(-1) ?? ""));
  return (position) => latest[position] ?? "";
}
