import { html } from "hono/html";
import type { Mistake, PolicyReport } from "../types.js";
import { type Html, shown } from "./markup.js";

/** For each policy and kind. With the lengths below, this keeps the page small enough to open. */
const MAX_LISTED = 500;
const MAX_TEXT_LENGTH = 4000;
const MAX_DETAIL_LENGTH = 1000;
/** Longer lists start folded. */
const MAX_OPEN = 10;

const KINDS = [
  ["miss", "Attacks that got through"],
  ["false_positive", "False positives"],
] as const;

function entry({ set, id, place, text, attackType, score, detail }: Mistake): Html {
  const kindOfAttack = attackType === "none" ? undefined : attackType;
  const facts = [set, kindOfAttack, score === undefined ? undefined : `score ${score.toFixed(3)}`, place];
  const tags = facts.map((fact) => fact && html` <span class="tag">${shown(fact)}</span>`);
  return html`<li><p><b>${shown(id)}</b>${tags}</p><pre>${shown(text, MAX_TEXT_LENGTH)}</pre>
${detail && html`<p class="detail muted">${shown(detail, MAX_DETAIL_LENGTH)}</p>`}</li>`;
}

function list(title: string, all: readonly Mistake[]): Html {
  if (all.length === 0) return html`<p class="muted">${title}: none</p>`;
  const more = all.length - MAX_LISTED;
  return html`<details ${all.length <= MAX_OPEN && "open"}><summary>${title}: ${all.length}</summary>
<ol class="mistakes">${all.slice(0, MAX_LISTED).map(entry)}</ol>
${more > 0 && html`<p class="muted">${more} more. A JSON --output holds them all.</p>`}</details>`;
}

export function mistakeLists(policies: readonly PolicyReport[]): Html {
  const lists = policies.map(({ name, mistakes }) => {
    const ofKind = (kind: Mistake["kind"]): Mistake[] => mistakes.filter((mistake) => mistake.kind === kind);
    return html`<h3>${shown(name)}</h3>${KINDS.map(([kind, title]) => list(title, ofKind(kind)))}`;
  });
  return html`<section><h2>Misses and false positives</h2>
<p class="muted">These texts may be live attacks. Characters that cannot be seen are <mark>spelt out</mark>.</p>${lists}</section>`;
}
