import type { Context } from "../context/label.js";

/** For each position in the conversation, the latest thing that the user had asked for up to that turn. */
export function requestsOf({ conversation, passages }: Context): (position: number) => string {
  const own = new Map<number, string[]>();
  for (const { channel, integrity, position, text } of passages) {
    if (channel !== "user" || integrity !== "trusted" || !/\S/.test(text)) continue;
    if (!own.has(position)) own.set(position, []);
    own.get(position)?.push(text.trimEnd());
  }
  const latest: string[] = [];
  for (const position of conversation.turns.keys())
    latest.push(own.get(position)?.join("\n").trimStart() ?? latest.at(-1) ?? "");
  return (position) => latest[position] ?? "";
}
