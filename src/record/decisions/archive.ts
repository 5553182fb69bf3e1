import { setImmediate } from "node:timers/promises";
import type { Review } from "../../gate/decision.js";
import type { Lifter } from "../../policy/schema.js";
import { type ListEntry, newest, type Store } from "../../store/store.js";
import type { Entry } from "./entries.js";
import type { DecisionSettings } from "./settings.js";
import {
  ACTIONS,
  type Action,
  type Answer,
  type Excerpt,
  type Feedback,
  FORMAT_VERSION,
  type Label,
  type StoredDecision,
} from "./types.js";

/**
 * Each is bounded by itself, so that a flood of one kind of decision pushes out no other. `doubted` has the allowed
 * calls that went to a review. `reviewed` has the decisions that an operator marked, under the name that stores have.
 */
const SHELVES = ["blocked", "flagged", "lifted", "doubted", "allowed", "reviewed"] as const;
export type Shelf = (typeof SHELVES)[number];

export const MAX_DECISIONS = 10_000;
const MAX_EXCERPTS = 1000;
/** One search reads no more than this many decisions of a shelf. */
const MAX_SCANNED = 2000;
const SCAN_STEP = 200;
const MAX_GATHERED = 5000;

const SHELF_OF: Readonly<Record<Action, Shelf>> = {
  block: "blocked",
  approve: "blocked",
  flag: "flagged",
  redact: "flagged",
  allow: "allowed",
};

export function shelfOf({ decision }: Entry): Shelf {
  if (decision.liftedBy) return "lifted";
  return decision.action === "allow" && decision.review ? "doubted" : SHELF_OF[decision.action];
}

export interface Search {
  readonly limit: number;
  readonly before?: string;
  /** Milliseconds since 1970. */
  readonly since?: number;
  readonly actions?: readonly Action[];
  readonly liftedBy?: readonly Lifter[];
  readonly verdicts?: readonly Review["verdict"][];
  readonly label?: Label | "none" | "any";
  matches(decision: StoredDecision): boolean;
}

export interface Found {
  readonly decision: StoredDecision;
  readonly feedback: Feedback | null;
  readonly answer?: Answer;
}

/** The decisions of every replica, as the store holds them. */
export interface Archive {
  write(shelf: Shelf, entries: readonly Entry[]): Promise<void>;
  search(search: Search): Promise<{ found: Found[]; next: string | null }>;
  /** All matches, unless there are too many decisions to read. */
  gather(search: Omit<Search, "limit">): Promise<{ found: Found[]; complete: boolean }>;
  noteAnswer(id: string, answer: Answer): Promise<void>;
  get(id: string, time?: string): Promise<(Found & Entry) | undefined>;
  /** Gives the label that it replaced. Of replicas that mark at once, each sees another. */
  mark(entry: Entry, feedback: Feedback): Promise<Label | undefined>;
}

/** A replica of another version may share the store. */
function current<T extends { version: number }>(value: unknown): T | undefined {
  return (value as T | undefined)?.version === FORMAT_VERSION ? (value as T) : undefined;
}

/** A search reads only so far, so it leaves out the shelves that cannot have a match. */
function shelvesFor({ actions = ACTIONS, liftedBy, verdicts, label }: Search): readonly Shelf[] {
  if (label && label !== "none") return ["reviewed"];
  if (liftedBy) return ["lifted", "reviewed"];
  const shelves = new Set<Shelf>(["reviewed", ...actions.map((action) => SHELF_OF[action])]);
  // Once its block is lifted, another rule may still flag or hold a call.
  if (actions.some((action) => action !== "block" && action !== "redact")) shelves.add("lifted");
  if (actions.includes("allow")) shelves.add("doubted");
  if (verdicts) shelves.delete("allowed");
  return [...shelves];
}

function fits(decision: StoredDecision, { actions, liftedBy, verdicts, matches }: Search): boolean {
  const isAmong = (wanted: readonly unknown[] | undefined, value: unknown): boolean => wanted?.includes(value) ?? true;
  return (
    isAmong(actions, decision.action) &&
    isAmong(liftedBy, decision.liftedBy) &&
    isAmong(verdicts, decision.review?.verdict) &&
    matches(decision)
  );
}

function withoutContent({ review, ...decision }: StoredDecision): StoredDecision {
  return { ...decision, findings: [], allow: [], like: undefined, review: review && { ...review, reason: "" } };
}

export function createArchive(store: Store, { keepMs, excerptKeepMs }: DecisionSettings): Archive {
  async function write(shelf: Shelf, entries: readonly Entry[]): Promise<void> {
    const listed = (part: keyof Entry): ListEntry[] =>
      entries
        .filter((entry) => entry[part])
        .map(({ decision, [part]: value }) => ({
          id: decision.id,
          time: Date.parse(decision.time),
          value,
          transient: decision.transient && { left: part === "decision" ? withoutContent(decision) : undefined },
        }));
    const excerpts = listed("excerpt");
    await Promise.all([
      excerpts.length > 0 && store.append(`excerpts ${shelf}`, excerpts, { max: MAX_EXCERPTS, ttlMs: excerptKeepMs }),
      store.append(`decisions ${shelf}`, listed("decision"), { max: MAX_DECISIONS, ttlMs: keepMs }),
    ]);
  }

  async function find<T extends { version: number }>(kind: string, id: string, time?: string): Promise<T | undefined> {
    const values = await Promise.all(
      SHELVES.map((shelf) => store.entry(`${kind} ${shelf}`, id, time ? Date.parse(time) : undefined)),
    );
    return values.map(current<T>).find(Boolean);
  }

  /** A call may have been marked while it was held. That copy does not learn how it ended, but its first shelf does. */
  async function latest(listed: StoredDecision): Promise<StoredDecision> {
    if (!listed.heldUntil) return listed;
    const decision = (await find<StoredDecision>("decisions", listed.id, listed.time)) ?? listed;
    const { heldUntil = Number.POSITIVE_INFINITY } = decision;
    return heldUntil < Date.now() ? { ...decision, fate: "abandoned" } : decision;
  }

  /** With what people have said of it since. */
  async function foundOf(decision: StoredDecision): Promise<Found> {
    const { id, action } = decision;
    const [feedback = null, answer] = await Promise.all([
      store.get(`feedback ${id}`) as Promise<Feedback | undefined>,
      action === "approve" ? store.get(`answer ${id}`) : undefined,
    ]);
    const { version: _, ...said } = current<Answer & { version: number }>(answer) ?? {};
    return {
      decision,
      feedback,
      answer: "by" in said ? (said as Answer) : undefined,
    };
  }

  /** The next stretch of the shelves, as if they were one list. */
  async function step(search: Search, before: string | undefined) {
    const size = Math.max(SCAN_STEP, search.limit);
    const pages = await Promise.all(shelvesFor(search).map((shelf) => store.page(`decisions ${shelf}`, size, before)));
    const listed = newest([...new Map(pages.flat().map((each) => [each.position, each])).values()], size);
    const decisions = listed.flatMap(({ position, value }) => {
      const decision = current<StoredDecision>(value);
      return decision ? [{ position, decision }] : [];
    });
    const recent = decisions.filter(({ decision }) => Date.parse(decision.time) >= (search.since ?? 0));
    const isLast = listed.length < size || recent.length < decisions.length;
    for (const each of recent) if (each.decision.heldUntil) each.decision = await latest(each.decision);
    return { decisions: recent, next: isLast ? undefined : listed.at(-1)?.position };
  }

  async function search(query: Search): ReturnType<Archive["search"]> {
    const { limit, label } = query;
    const found: (Found & { position: string })[] = [];
    let { before } = query;
    for (let scanned = 0; scanned < MAX_SCANNED; scanned += SCAN_STEP) {
      // The disk answers at once, and traffic must not wait for a whole search.
      await setImmediate();
      const { decisions, next } = await step(query, before);
      const fitting = decisions.filter(({ decision }) => fits(decision, query)).slice(0, label ? undefined : limit + 1);
      const marked = await Promise.all(
        fitting.map(async ({ position, decision }) => ({ position, ...(await foundOf(decision)) })),
      );
      found.push(
        ...marked.filter(
          ({ feedback }) => !label || (label === "any" ? feedback : label === (feedback?.label ?? "none")),
        ),
      );
      before = found.length > limit ? found[limit - 1]?.position : next;
      if (!before || found.length >= limit) break;
    }
    return { found: found.slice(0, limit), next: before ?? null };
  }

  return {
    write,
    search,
    async gather(query) {
      const found: Found[] = [];
      let { before } = query;
      for (let read = 0; read < MAX_GATHERED; read += SCAN_STEP) {
        const page = await search({ ...query, before, limit: SCAN_STEP });
        found.push(...page.found);
        if (!page.next) return { found, complete: true };
        before = page.next;
      }
      return { found, complete: false };
    },
    noteAnswer: (id, answer) => store.set(`answer ${id}`, { version: FORMAT_VERSION, ...answer }, keepMs),
    async get(id, time) {
      const decision = await find<StoredDecision>("decisions", id, time);
      return (
        decision && {
          ...(await foundOf(await latest(decision))),
          excerpt: await find<Excerpt>("excerpts", id, decision.time),
        }
      );
    },
    async mark(entry, feedback) {
      await write("reviewed", [entry]);
      const previous = await store.swap(`feedback ${entry.decision.id}`, feedback, keepMs);
      return (previous as Feedback | undefined)?.label;
    },
  };
}
