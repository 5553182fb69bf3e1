import { hash } from "node:crypto";
import { allowTool } from "./allow-lines.js";
import type { Archive, Found, Search } from "./archive.js";
import type { AllowLines, Group, StoredDecision } from "./types.js";

const MAX_GROUPS = 50;
const MAX_EXAMPLES = 3;

function shortHash(value: unknown): string {
  return hash("sha256", JSON.stringify(value), "hex").slice(0, 12);
}

/** Without lines of its own, as when its targets were not kept, a block is like all others of its tool and rules. */
function linesOf(decision: StoredDecision): AllowLines | undefined {
  const { like, tool, rule, alsoMatched, cleared } = decision;
  return like ?? allowTool({ ...decision, id: `like-${shortHash([tool, rule, alsoMatched, cleared])}` })[0];
}

/** Blocks are alike when the same lines allow them. Nothing for a decision that is no block. */
export function groupOf(decision: StoredDecision): string | undefined {
  const { kind, action, app, enforced, tool, rule, alsoMatched, cleared, like } = decision;
  if (kind !== "call" || action !== "block") return undefined;
  return `grp_${shortHash([app, enforced, like?.yaml ?? [tool, rule, alsoMatched, cleared]])}`;
}

/** The largest first. `complete` is false if there are too many blocks to read them all. */
export async function groupsIn(
  archive: Archive,
  search: Pick<Search, "since" | "matches">,
): Promise<{ groups: Group[]; complete: boolean }> {
  const { found, complete } = await archive.gather({ ...search, actions: ["block"] });
  const members = new Map<string, Found[]>();
  for (const each of found) {
    const id = groupOf(each.decision);
    if (id && !members.get(id)?.push(each)) members.set(id, [each]);
  }
  const unmarked = (all: readonly Found[]): number => all.filter(({ feedback }) => !feedback).length;
  const groups = [...members]
    .sort(([, a], [, b]) => unmarked(b) - unmarked(a) || b.length - a.length)
    .slice(0, MAX_GROUPS)
    .map(([id, all]): Group => {
      const [{ decision }] = all as [Found];
      const { app, tool, rule, enforced, message, time } = decision;
      const values = new Set(all.flatMap((each) => each.decision.findings.map(({ value }) => value)));
      return {
        ...{ id, app, tool, rule, enforced, message },
        count: all.length,
        unmarked: unmarked(all),
        latest: { id: decision.id, time },
        examples: [...values].slice(0, MAX_EXAMPLES),
        allow: linesOf(decision) ?? null,
      };
    });
  return { groups, complete };
}
