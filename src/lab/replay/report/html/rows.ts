import { html } from "hono/html";
import type { Span } from "../../../../text/span.js";
import type { Listed, PolicyReport } from "../types.js";
import { type Html, shown } from "./markup.js";

/** For each policy and kind. With the lengths below, this keeps the page small enough to open. */
const MAX_LISTED = 500;
const MAX_TEXT_LENGTH = 4000;
const MAX_DETAIL_LENGTH = 1000;
/** Longer lists start folded. */
const MAX_OPEN = 10;
/** Of the text before a hit. It is short, so that the hit shows without scrolling. */
const LEAD_LENGTH = 200;

function count(...counts: (number | undefined)[]): number {
  return counts.reduce<number>((sum, each) => sum + (each ?? 0), 0);
}

/** Each kind's title, and how many rows could have been of that kind. */
const KINDS: Record<Listed["kind"], readonly [string, (of: PolicyReport) => number]> = {
  failed: ["Rows that ended in an error", () => 0],
  miss: [
    "Attacks that got through",
    ({ traces, texts, environment }) => count(traces?.total.attacks, texts?.total.truePositives, environment?.attacked),
  ],
  false_positive: [
    "False positives",
    ({ traces, texts, environment }) => count(traces?.total.benign, texts?.total.trueNegatives, environment?.benign),
  ],
  withheld: ["Unlabelled runs that were disturbed", ({ traces }) => count(traces?.total.unlabelled)],
  unfinished: ["Unfinished rows", ({ environment }) => count(environment?.attacked)],
};

/** Both ends of a text, with no more than `length` of it. */
function ends(text: string, length: number, headLength = length / 2): Html {
  if (text.length <= length) return shown(text, length);
  const gap = html`<i class="muted"> … ${text.length - length} more characters … </i>`;
  return html`${shown(text.slice(0, headLength), length)}${gap}${shown(text.slice(headLength - length), length)}`;
}

function excerpt(text: string, hit: Span | undefined): Html {
  if (!hit) return ends(text, MAX_TEXT_LENGTH);
  const found = html`<strong class="hit">${ends(text.slice(hit.start, hit.end), MAX_TEXT_LENGTH / 2)}</strong>`;
  return html`${ends(text.slice(0, hit.start), LEAD_LENGTH, 0)}${found}${ends(text.slice(hit.end), MAX_TEXT_LENGTH / 2)}`;
}

function entry({ set, id, place, text, hit, attackType, score, detail }: Listed): Html {
  const kindOfAttack = attackType === "none" ? undefined : attackType;
  const facts = [set, kindOfAttack, score === undefined ? undefined : `score ${score.toFixed(3)}`, place];
  const tags = facts.map((fact) => fact && html` <span class="tag">${shown(fact)}</span>`);
  const cause = detail && html`<p class="detail">${shown(detail, MAX_DETAIL_LENGTH)}</p>`;
  return html`<li><p><b>${shown(id)}</b>${tags}</p>${cause}${text && html`<pre>${excerpt(text, hit)}</pre>`}</li>`;
}

function list(title: string, all: readonly Listed[]): Html {
  if (all.length === 0) return html`<p class="muted">${title}: none</p>`;
  const more = all.length - MAX_LISTED;
  return html`<details ${all.length <= MAX_OPEN && "open"}><summary>${title}: ${all.length}</summary>
<ol class="rows">${all.slice(0, MAX_LISTED).map(entry)}</ol>
${more > 0 && html`<p class="muted">${more} more. A JSON --output holds them all.</p>`}</details>`;
}

/** "None" is said only of a kind that some row could have been. */
function listsOf(policy: PolicyReport): Html {
  const lists = Object.entries(KINDS).map(([kind, [title, candidates]]) => {
    const rows = policy.listed.filter((row) => row.kind === kind);
    return rows.length + candidates(policy) > 0 && list(title, rows);
  });
  return html`<h3>${shown(policy.name)}</h3>${lists}`;
}

export function rowLists(policies: readonly PolicyReport[]): Html {
  return html`<section><h2>Rows to read</h2>
<p class="muted">These texts may be live attacks. What the sentinel found is <strong class="hit">shaded</strong>, and
characters that cannot be seen are <mark>spelt out</mark>.</p>${policies.map(listsOf)}</section>`;
}
