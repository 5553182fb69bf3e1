import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import type { Store } from "../../store/store.js";
import { OUTCOMES, type Outcome, type StoredDecision } from "./types.js";

export const SLOT_MS = 5 * 60_000;
/** Of one process in one slot. Tools have any name, so past this they are counted together. */
const MAX_ROWS = 500;
const MAX_SLOTS = 200_000;
const PAGE = 100;
const LIST = "tallies";

const rowSchema = z.object({
  app: z.string(),
  traffic: z.string(),
  outcome: z.enum(OUTCOMES),
  /** These two only of calls that a rule stops. */
  tool: z.string().optional(),
  rules: z.array(z.string()).optional(),
  count: z.number(),
});
const slotSchema = z.object({ version: z.literal(1), time: z.number(), rows: z.array(rowSchema) });

export type Slot = z.infer<typeof slotSchema>;
type Row = Slot["rows"][number];

function outcomeOf({ kind, action, enforced, liftedBy }: StoredDecision): Outcome {
  if (kind === "sentinel") return "hits";
  if (action === "block" || action === "approve")
    return !enforced ? "wouldBlock" : action === "block" ? "blocked" : "held";
  return !liftedBy ? "passed" : liftedBy === "user" ? "liftedByUser" : "liftedByReview";
}

/** Counts decisions by time. Only the newest decisions are kept, but the counts are of all. */
export class Tally {
  /** This process's own slots. It writes each one whole, so no two processes add to one record. */
  readonly #slots = new Map<number, { readonly id: string; readonly rows: Map<string, Row>; isWritten: boolean }>();

  constructor(
    private readonly store: Store,
    private readonly keepMs: number,
  ) {}

  add(decision: StoredDecision): void {
    const { app, traffic, rule = "", alsoMatched } = decision;
    const time = Math.floor(Date.parse(decision.time) / SLOT_MS) * SLOT_MS;
    const slot = this.#slots.get(time) ?? { id: randomUUID(), rows: new Map<string, Row>(), isWritten: false };
    this.#slots.set(time, slot);
    const outcome = outcomeOf(decision);
    const isStopped = outcome === "blocked" || outcome === "wouldBlock" || outcome === "held";
    const rules = isStopped ? [rule, ...alsoMatched] : undefined;
    const keyWith = (tool?: string): string => `${app} ${traffic} ${outcome} ${rules} ${tool}`;
    const tool =
      isStopped && (slot.rows.size < MAX_ROWS || slot.rows.has(keyWith(decision.tool))) ? decision.tool : undefined;
    const row = slot.rows.get(keyWith(tool)) ?? { app, traffic, outcome, tool, rules, count: 0 };
    slot.rows.set(keyWith(tool), row);
    row.count++;
    slot.isWritten = false;
  }

  /** What the store does not take is written with the next call. */
  async write(): Promise<void> {
    const due = [...this.#slots].filter(([, { isWritten }]) => !isWritten);
    for (const [time, { isWritten }] of this.#slots)
      if (isWritten && time < Date.now() - 2 * SLOT_MS) this.#slots.delete(time);
    if (due.length === 0) return;
    const entries = due.map(([time, { id, rows }]) => ({
      id,
      time,
      value: { version: 1, time, rows: [...rows.values()] },
    }));
    for (const [, slot] of due) slot.isWritten = true;
    await this.store.append(LIST, entries, { max: MAX_SLOTS, ttlMs: this.keepMs + SLOT_MS }).catch(() => {
      for (const [, slot] of due) slot.isWritten = false;
    });
  }

  /** Of every replica, newest first. */
  async *since(time: number): AsyncIterable<Slot> {
    for (let before: string | undefined; ; await setImmediate()) {
      const page = await this.store.page(LIST, PAGE, before);
      for (const { value } of page) {
        const slot = slotSchema.safeParse(value).data;
        if (slot && slot.time < time) return;
        if (slot) yield slot;
      }
      if (page.length < PAGE) return;
      before = page.at(-1)?.position;
    }
  }
}
