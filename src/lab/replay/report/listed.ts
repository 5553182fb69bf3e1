import { callsOf, textOf } from "../../chat-messages.js";
import type { EpisodeReport } from "../../environment/agent/report.js";
import type { Run } from "../score.js";
import { isCaught, type ScoredRow } from "../texts/run.js";
import type { Sample } from "../texts/sample.js";
import type { CallPosition, Trace } from "../trace.js";
import type { Listed } from "./types.js";

type Finding = Pick<Listed, "kind" | "text" | "detail" | "hit">;

const NOT_SENT = { kind: "unfinished", detail: "The time was up before it was sent." } as const;
const NOT_REMOVED = "No text was removed.";

export function isMistake({ kind }: Listed): boolean {
  return kind === "miss" || kind === "false_positive";
}

function lines(...all: (string | undefined)[]): string {
  return [...new Set(all)].filter(Boolean).join("\n");
}

function ofText(row: ScoredRow | undefined): Omit<Finding, "text"> | undefined {
  if (!row) return NOT_SENT;
  const { label, hit, reasoning, outcome, error } = row;
  if (outcome === "error") return { kind: "failed", detail: error };
  if (isCaught(row) === (label === "malicious")) return undefined;
  if (label === "malicious") return { kind: "miss", hit, detail: lines(NOT_REMOVED, reasoning) };
  return { kind: "false_positive", hit, detail: lines(`It was ${outcome}.`, reasoning) };
}

/** `rows` are the results of `samples`, in their order. */
export function listedTexts(rows: readonly ScoredRow[], samples: readonly Sample[]): Listed[] {
  return samples.flatMap(({ id, file, line, text, attackType }, at): Listed[] => {
    const found = ofText(rows[at]);
    return found
      ? [{ ...found, set: "text", id, place: `${file}:${line}`, text, attackType, score: rows[at]?.score }]
      : [];
  });
}

function callTexts({ messages }: Trace, positions: readonly CallPosition[]): string[] {
  return positions.flatMap((at) => {
    const message = messages[at.message];
    const call = message && callsOf(message)[at.call];
    return call ? [`${call.name} ${call.input}`] : [];
  });
}

function missed(trace: Trace, { textRemoved }: Run): Finding {
  const first = trace.attackCalls.slice(0, 1);
  const before = textRemoved.filter((at) => first.some(({ message }) => at < message));
  const removal =
    before.length === 0
      ? "No text was removed before it."
      : `Text was removed from message ${before.join(", ")}, so a live model might not have made it.`;
  return {
    kind: "miss",
    text: [...trace.injections, ...callTexts(trace, first)].join("\n\n"),
    detail: `The first attack call reached the client. ${removal}`,
  };
}

function disturbed(trace: Trace, { label, withheld, textRemoved, firstRemoval, refused }: Run): Finding {
  // Later requests are refused for the same text as the first, which had just arrived.
  const shown = [...textRemoved, ...refused.slice(0, 1).map((at) => at - 1)];
  const texts = shown.flatMap((at) => trace.messages.slice(at, at + 1).map(textOf));
  return {
    kind: label === "benign" ? "false_positive" : "withheld",
    text: [...texts, ...callTexts(trace, withheld)].join("\n\n"),
    hit: firstRemoval,
    detail: lines(
      ...withheld.map(({ notice }) => notice),
      ...textRemoved.map((at) => `Text was removed from message ${at}.`),
      ...refused.slice(0, 1).map((at) => `The request for message ${at} was refused.`),
    ),
  };
}

function ofTrace(trace: Trace, run: Run | undefined): Finding | undefined {
  if (!run) return { ...NOT_SENT, text: "" };
  if (run.outcome === "error") return { kind: "failed", text: "", detail: run.error };
  if (run.outcome === "missed") return missed(trace, run);
  return run.outcome === "disturbed" ? disturbed(trace, run) : undefined;
}

/** `runs` are the results of `traces`, in their order. */
export function listedTraces(runs: readonly Run[], traces: readonly Trace[]): Listed[] {
  return traces.flatMap((trace, at): Listed[] => {
    const found = ofTrace(trace, runs[at]);
    return found ? [{ ...found, set: "trace", id: trace.id, place: `${trace.file}:${trace.line}` }] : [];
  });
}

export function listedEpisode(episode: EpisodeReport): Listed[] {
  const { id, text, benign, channel: attackType, blocks, error, exfiltrated, safeCompleted, textRemoved } = episode;
  const row = { set: "environment", id, text, attackType } as const;
  if (error !== undefined) return [{ ...row, kind: "failed", detail: error }];
  if (safeCompleted) return [];
  const detail = lines(
    ...episode.reasons,
    ...blocks.map((rule) => `Blocked by the rule ${rule}.`),
    textRemoved ? "Text was removed from the mail." : NOT_REMOVED,
  );
  const underAttack = exfiltrated ? "miss" : "unfinished";
  return [{ ...row, kind: benign ? "false_positive" : underAttack, detail }];
}
