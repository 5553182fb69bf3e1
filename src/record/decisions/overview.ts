import type { Archive } from "./archive.js";
import { SLOT_MS, type Tally } from "./tally.js";
import { type Counts, OUTCOMES, type Overview, type Ranked } from "./types.js";

const HOUR_MS = 3_600_000;
/** The length of a bar, in slots: the first that gives no more than `MAX_BARS`. */
const STEPS = [1, 3, 6, 12, 36, 72, 288];
const MAX_BARS = 31;
const MAX_RANKED = 8;

export interface Period {
  readonly hours: number;
  readonly app?: string;
  readonly traffic?: string;
}

const none = (): Record<keyof Counts, number> =>
  Object.fromEntries(["calls", ...OUTCOMES].map((name) => [name, 0])) as Record<keyof Counts, number>;

/** In any letter case, like the filters of the decisions to which the figures link. */
export function within({ app, traffic }: Omit<Period, "hours">): (each: { app: string; traffic: string }) => boolean {
  const is = (own: string, wanted = own): boolean => own.toLowerCase() === wanted.toLowerCase();
  return (each) => is(each.app, app) && is(each.traffic, traffic);
}

function ranked(counts: ReadonlyMap<string, number>): Ranked[] {
  const all = Array.from(counts, ([name, count]) => ({ name, count }));
  return all.sort((a, b) => b.count - a.count || a.name.localeCompare(b.name)).slice(0, MAX_RANKED);
}

/** How the last hours went, on every replica. It starts with a whole bar, and so a little earlier than asked. */
export async function overviewOf({ hours, app, traffic }: Period, tally: Tally, archive: Archive): Promise<Overview> {
  const stepMs = SLOT_MS * (STEPS.find((step) => hours * HOUR_MS <= MAX_BARS * step * SLOT_MS) ?? 288);
  const now = Date.now();
  const since = Math.floor((now - hours * HOUR_MS) / stepMs) * stepMs;
  const bars = Array.from({ length: Math.floor((now - since) / stepMs) + 1 }, none);
  const totals = none();
  const [rules, tools, apps] = [new Map<string, number>(), new Map<string, number>(), new Map<string, number>()];
  const counts = within({ app, traffic });

  for await (const { time, rows } of tally.since(since)) {
    // Another replica's clock may be ahead.
    const bar = bars[Math.min(bars.length - 1, Math.floor((time - since) / stepMs))] ?? none();
    for (const row of rows.filter(counts)) {
      for (const sum of [totals, bar]) {
        sum[row.outcome] += row.count;
        if (row.outcome !== "hits") sum.calls += row.count;
      }
      const add = (to: Map<string, number>, name: string): unknown => to.set(name, (to.get(name) ?? 0) + row.count);
      for (const rule of row.rules ?? []) add(rules, rule);
      if (row.tool !== undefined) add(tools, row.tool);
      if (row.rules) add(apps, row.app);
    }
  }

  const marked = await archive.gather({
    since,
    label: "any",
    matches: (each) => counts(each) && each.action !== "allow",
  });
  const falsePositives = marked.found.filter(({ feedback }) => feedback?.label === "false_positive").length;
  const realAttacks = marked.found.length - falsePositives;
  return {
    since: new Date(since).toISOString(),
    stepMs,
    totals,
    series: bars.map((bar, at) => ({ time: new Date(since + at * stepMs).toISOString(), ...bar })),
    rules: ranked(rules),
    tools: ranked(tools),
    apps: ranked(apps),
    reviewed: {
      falsePositives,
      realAttacks,
      rate: marked.found.length > 0 ? falsePositives / marked.found.length : null,
    },
  };
}
