import { hash } from "node:crypto";
import { callsIn } from "../../protocols/code/index.js";
import type { ToolCall } from "../../protocols/conversation.js";
import { positionOf } from "../../store/store.js";
import { inert } from "../../text/escapes.js";
import type { Archive, Found } from "./archive.js";
import type { Origin } from "./entries.js";
import type { StoredDecision } from "./types.js";

const MAX_EARLIER = 50;
const MAX_SHOWN = 200;
const [LOOK_BACK_MS, SOON_MS] = [24 * 3_600_000, 10 * 60_000];

/** Where a reply's calls stand in their conversation. With `names`, it keeps those of the calls before them. */
export function placeInThread(
  { caller, identity, context, requestId }: Origin,
  first: ToolCall | undefined,
  names: boolean,
): Pick<StoredDecision, "thread" | "step" | "earlier"> {
  const byTurn = context ? callsIn(context.conversation) : [];
  const opening = byTurn.find((calls) => calls.length > 0)?.[0] ?? first;
  const request = context?.conversation.turns.find(({ role }) => role === "user")?.parts.at(-1)?.text;
  // Where the request names no conversation, its first call tells it from others that begin alike.
  const marks =
    identity?.conversation ??
    (request === undefined ? requestId : `${opening?.id} ${opening?.name} ${request.slice(0, 500)}`);
  return {
    thread: hash("sha256", `${caller} ${identity?.user} ${marks}`, "hex").slice(0, 16),
    step: byTurn.reduce((sum, calls) => sum + calls.length, 0),
    earlier: names
      ? byTurn
          .flat()
          .slice(-MAX_EARLIER)
          .map(({ name }) => inert(name, 64))
      : undefined,
  };
}

/** A conversation's decisions, oldest first, and the tools of the calls before them whose decisions are gone. */
export async function threadOf(own: Found, archive: Archive): Promise<{ earlier: readonly string[]; found: Found[] }> {
  const { thread, requestId, earlier = [] } = own.decision;
  const time = Date.parse(own.decision.time);
  const matches = (each: StoredDecision): boolean => (thread ? each.thread === thread : each.requestId === requestId);
  const between = (since: number, until?: number): ReturnType<Archive["search"]> =>
    archive.search({
      limit: MAX_SHOWN,
      matches,
      since,
      before: until ? positionOf({ id: "", time: until }) : undefined,
    });
  const [before, after] = [await between(time - LOOK_BACK_MS, time + 1), await between(time)];
  // On a busy gateway a search from the present does not get back so far.
  const soon = after.next ? (await between(time, time + SOON_MS)).found : [];
  const all = new Map([own, ...before.found, ...after.found, ...soon].map((each) => [each.decision.id, each]));
  const found = [...all.values()].sort(
    ({ decision: a }, { decision: b }) => a.time.localeCompare(b.time) || (a.step ?? 0) - (b.step ?? 0),
  );
  const reply = found.find(({ decision }) => decision.requestId === requestId && decision.time === own.decision.time);
  const shown = (reply?.decision.step ?? 0) - (found[0]?.decision.step ?? 0);
  return { earlier: earlier.slice(0, Math.max(0, earlier.length - shown)), found };
}
