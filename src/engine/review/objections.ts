import { z } from "zod";
import type { Context } from "../../analysis/label.js";
import type { Turn } from "../../protocols/conversation.js";
import type { Store } from "../../store/store.js";
import { hashesOf } from "../preceding.js";

/** After so many verdicts that leave a call blocked in one conversation, an attacker may be trying one wording after another. */
export const MAX_OBJECTIONS = 3;
const KEPT_MS = 7 * 24 * 3600 * 1000;
/** Of all the conversations that begin alike. */
const MAX_KEPT = 256;

const recordSchema = z.object({ version: z.literal(1), at: z.array(z.tuple([z.string(), z.string()])) });

interface Objections {
  readonly count: number;
  add(): Promise<void>;
}

/**
 * The reviewer's objections in one conversation. Each is kept as a hash of all that preceded it, so it counts for
 * whatever goes on from there, and not for another conversation that merely begins the same way. A second hash
 * leaves out the results, for apps that keep only the messages and the answers.
 */
export async function objectionsIn(
  { conversation, policy }: Context,
  caller: string,
  store: Store,
): Promise<Objections> {
  const { turns } = conversation;
  const { markers } = policy.context;
  const opening = hashesOf(turns.slice(0, turns.findIndex(({ role }) => role === "user") + 1), markers).at(-1);
  const key = `objections:${store.digest(`${caller}:${opening}`)}`;
  const load = async (): Promise<[string, string][]> => {
    const stored = await store.get(key);
    return (stored ? recordSchema.safeParse(stored).data?.at : undefined) ?? [];
  };
  // Few conversations have an objection, and the others are not hashed whole.
  const earlier = await load();
  const hashes = earlier.length > 0 ? hashesOf(turns, markers) : [];
  const passed = new Set(hashes);
  const answered = new Set(
    hashes.filter((_, position) => isAnswer(turns[position]) && turns[position + 1]?.role === "user"),
  );
  return {
    count: earlier.filter(([whole, spoken]) => passed.has(whole) || answered.has(spoken)).length,
    async add() {
      const spoken = turns.filter(({ role }) => role !== "tool");
      const at = [...(await load()), [turns, spoken].map((some) => hashesOf(some, markers).at(-1))];
      await store.set(key, { version: 1, at: at.slice(-MAX_KEPT) }, KEPT_MS);
    },
  };
}

function isAnswer(turn?: Turn): boolean {
  return turn?.role === "assistant" && turn.calls.length === 0;
}
