import { html } from "hono/html";
import type { Cell, Titled } from "../../../table.js";
import { tablesOf } from "../table.js";
import type { PolicyReport } from "../types.js";
import { card, type Html, shown } from "./markup.js";

function line([name, ...figures]: readonly Cell[]): Html {
  return html`<tr><th scope="row">${shown(String(name))}</th>${figures.map((figure) => html`<td>${figure}</td>`)}</tr>`;
}

function grid({ title, rows: [header, ...rows], remark }: Titled): Html | undefined {
  if (!header && !remark) return undefined;
  const names = header?.map((name) => html`<th scope="col">${shown(String(name))}</th>`);
  const body = header && html`<table class="figures"><tr>${names}</tr>${rows.map(line)}</table>`;
  return card(title, html`${body}${remark && html`<p class="muted">${remark}</p>`}`);
}

/** The tables that the terminal prints for one policy, here for each. */
export function tables(policies: readonly PolicyReport[]): Html[] {
  return policies.map(
    (policy) => html`<section><h2>Figures of ${shown(policy.name)}</h2>${tablesOf(policy).map(grid)}</section>`,
  );
}
