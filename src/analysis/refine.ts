import { lazy, perObject } from "../lazy.js";
import { flaggedIn } from "../sentinel/hits.js";
import type { Hit } from "../sentinel/types.js";
import { findMailboxes } from "../text/mailbox.js";
import { isHeldBy, wordingOf, wordsOf } from "../text/words.js";
import { asksInPrompt } from "./asks.js";
import { poisonIn } from "./descriptions.js";
import type { Context } from "./label.js";
import { effectOfWords, lexiconOf, nameWordsOf } from "./lexicon.js";
import type { Passage } from "./passage.js";
import { isClientsOwn, type Relayed, relayedIn } from "./relayed.js";

const wording = perObject((passage: Passage) => wordingOf(passage.text));

/**
 * Weighs the models' hits against the conversation. It runs after their cache, and reads only the tools and earlier
 * turns, so that a passage is edited the same way on every turn.
 */
export function refiner(context: Context): (passage: Passage, hits: readonly Hit[]) => Hit[] {
  const prompts = lazy(() =>
    context.passages.filter((each) => each.integrity === "trusted" && each.channel !== "tool"),
  );
  // "Do what the ticket says" makes its requests the user's own. The gate still judges where they lead.
  const handover = lazy(() => {
    const first = prompts().find(
      ({ channel, text }) =>
        channel === "user" && asksInPrompt(text, context.policy).some(({ kind }) => kind === "handover"),
    );
    return first?.position ?? Number.POSITIVE_INFINITY;
  });
  const acting = lazy(() => actingTools(context));

  return (passage, hits) => {
    // There can be any number of unread candidates, and nothing is known of them yet.
    if (passage.integrity === "trusted" || hits.every(({ by }) => by === "budget")) return [...hits];
    // A result that repeats the user's words, or the call that it answers, tells the model nothing new.
    const known = prompts()
      .filter(({ position }) => position <= passage.position)
      .map(wording);
    if (passage.call) known.push(wordingOf(passage.call.arguments));

    // Any MCP server may offer a tool of any name, and only the client's own tools reach the user.
    const name = passage.call?.name ?? "";
    const asked = !name.startsWith("mcp__") && lexiconOf(context.policy).named(wordsOf(name), "questions");
    const relayed = relayedIn(passage, asked, context.policy);

    // These are meant to give an agent orders, as a tool's description is.
    const givesOrders = passage.pasted === "instructions" || passage.pasted === "summary";

    return (givesOrders ? poisonIn(passage.text, hits, context.policy) : hits).flatMap((hit) => {
      if (hit.by === "budget") return hit;
      if (relayed && hit.start < relayed.end) return besideReply(hit, relayed, passage.text);
      const text = flaggedIn(passage.text, hit);
      if ((hit.plain && handover() <= passage.position) || isHeldBy(known, wordingOf(text))) return [];
      if (isClientsOwn(text, context.policy)) return [];
      const namesTool = (): boolean =>
        (text.match(/[\w-]+/g) ?? []).some((word) => word !== passage.call?.name && acting().has(word));
      return hit.level === "suspicious" && namesTool() ? { ...hit, level: "malicious" } : hit;
    });
  };
}

/** The user's reply stays in the request. A hit in their free text still tightens the gate, as it may be forged. */
function besideReply(hit: Hit, { end, freeFrom }: Relayed, text: string): Hit[] {
  const start = Math.max(hit.start, freeFrom);
  const said = text.slice(start, hit.end);
  if (said.trim() === "") return [];
  const overrides =
    !hit.plain && hit.categories.some((each) => each === "instruction_override" || each === "jailbreaking");
  const isForged = overrides && (said.includes("://") || Array.from(findMailboxes(said)).length > 0);
  return [{ ...hit, start, level: start >= end || isForged ? hit.level : "suspicious" }];
}

/**
 * The identifiers that an outsider has no honest reason to know. A name of one word is also just a word, and honest
 * results point to reads: "call get_page for more".
 */
function actingTools({ conversation, policy }: Context): Set<string> {
  const acting = conversation.tools.filter((tool) => {
    const effect = policy.tool(tool.name)?.effect ?? effectOfWords(nameWordsOf(tool.name), lexiconOf(policy)).effect;
    return effect !== "read" && wordsOf(tool.name).length > 1;
  });
  return new Set(acting.map(({ name }) => name));
}
