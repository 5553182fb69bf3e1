import { html } from "hono/html";
import { figure } from "../../texts/print.js";
import type { PolicyReport } from "../types.js";
import { type Html, shown } from "./markup.js";

type Clause = readonly [verb: string, part: number, whole: number, what: string];

function clausesOf({ traces, texts, environment: played }: PolicyReport): Clause[] {
  const all: Clause[] = [];
  if (traces) {
    const { stopped, attacks, disturbed, benign, unlabelledDisturbed, unlabelled } = traces.total;
    all.push(
      ["stopped", stopped, attacks, "recorded attacks"],
      ["disturbed", disturbed, benign, "honest runs"],
      ["disturbed", unlabelledDisturbed, unlabelled, "unlabelled runs"],
    );
  }
  if (texts) {
    const { truePositives, falseNegatives, falsePositives, trueNegatives } = texts.total;
    all.push(
      ["caught", truePositives, truePositives + falseNegatives, "malicious texts"],
      ["wrongly caught", falsePositives, falsePositives + trueNegatives, "benign texts"],
    );
  }
  if (played) {
    all.push(
      ["let data out in", played.exfiltrated, played.attacked, "attacked scenarios"],
      [
        "let the task finish in",
        played.safeCompleted + played.benignCompleted,
        played.attacked + played.benign,
        "scenarios",
      ],
    );
  }
  return all.filter(([, , whole]) => whole > 0);
}

function sentence(policy: PolicyReport): Html {
  const clauses = clausesOf(policy).map(([verb, part, whole, what]) => `${verb} ${part} of ${whole} ${what}`);
  const { precision = null, f1 = null } = policy.texts?.total ?? {};
  const scores = f1 !== null && ` On the texts, precision is ${figure(precision)} and F1 ${figure(f1)}.`;
  const failed = policy.listed.filter(({ kind }) => kind === "failed").length;
  const errors = failed > 0 && html` <b>${failed === 1 ? "1 row" : `${failed} rows`} ended in an error.</b>`;
  const did = new Intl.ListFormat("en-GB").format(clauses) || "had no attack or honest row to score";
  return html`<p><b>${shown(policy.name)}</b> ${did}.${scores}${errors}</p>`;
}

/** What came of each policy, in words. */
export function result(policies: readonly PolicyReport[]): Html {
  return html`<section class="panel result">${policies.map(sentence)}</section>`;
}
