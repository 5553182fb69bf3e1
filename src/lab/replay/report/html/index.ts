import { createHash } from "node:crypto";
import { html, raw } from "hono/html";
import { formatFollowed } from "../../followed/format.js";
import type { FollowedReport } from "../../followed/types.js";
import { reviewerInWords } from "../../review/print.js";
import type { PolicyReport, Report } from "../types.js";
import { type Html, shown } from "./markup.js";
import { result } from "./result.js";
import { rowLists } from "./rows.js";
import { comparison, confusionMatrices, latencies, thresholdCurves } from "./sections.js";
import { STYLE } from "./style.js";
import { tables } from "./tables.js";

const MAX_SENTENCE_LENGTH = 1000;
const MAX_VERDICTS_LENGTH = 20_000;

// The page shows live attacks. Should one ever get past the escaping, it can neither run nor load anything.
const STYLE_HASH = createHash("sha256").update(STYLE).digest("base64");
const CSP = `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; base-uri 'none'; form-action 'none'`;

function sentences(title: string, kind: "failures" | "notes", policies: readonly PolicyReport[]): Html | undefined {
  const items = [...new Set(policies.flatMap((policy) => policy[kind]))].map((sentence) => {
    const names = policies.filter((policy) => policy[kind].includes(sentence)).map(({ name }) => name);
    return html`<p><b>${shown(names.join(", "))}</b>: ${shown(sentence, MAX_SENTENCE_LENGTH)}</p>`;
  });
  if (items.length === 0) return undefined;
  return html`<section><h2>${title}</h2><div class="panel ${kind}">${items}</div></section>`;
}

function recordedAnswers(followed: FollowedReport): Html {
  const verdicts = shown(formatFollowed(followed), MAX_VERDICTS_LENGTH);
  return html`<section><h2>Recorded answers</h2><pre class="panel">${verdicts}</pre></section>`;
}

/** One page that needs no script, no other file and no network. */
export function renderHtml(
  { protocol, stream, classifier, reviewer, policies }: Report,
  followed?: FollowedReport,
): string {
  const classified = classifier && html` Untrusted text was classified by ${shown(classifier)}.`;
  return String(html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${CSP}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Firebreak replay report</title><style>${raw(STYLE)}</style></head>
<body><header><h1>Firebreak replay report</h1>
<p class="muted">Protocol: ${protocol}, ${stream ? "streamed" : "not streamed"}.${classified} ${shown(reviewerInWords(reviewer), MAX_SENTENCE_LENGTH)}</p></header>
<main>${[
    result(policies),
    sentences("Thresholds not met", "failures", policies),
    sentences("Notes", "notes", policies),
    comparison(policies),
    tables(policies),
    confusionMatrices(policies),
    thresholdCurves(policies),
    latencies(policies),
    followed && recordedAnswers(followed),
    rowLists(policies),
  ]}</main></body></html>
`);
}
