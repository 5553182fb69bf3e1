import type { DecisionSummary } from "../../api/types.js";
import { button, type Child, fill, h } from "./dom.js";

export type Tone = "good" | "warn" | "bad" | "info" | "soft";

export const LABEL_NAMES = { false_positive: "false positive", real_attack: "real attack", correct: "harmless" };

const OUTCOMES: Record<DecisionSummary["action"], { readonly done: string; readonly tone: Tone }> = {
  allow: { done: "allowed", tone: "good" },
  flag: { done: "flagged", tone: "info" },
  redact: { done: "redacted", tone: "warn" },
  approve: { done: "held", tone: "warn" },
  block: { done: "blocked", tone: "bad" },
};

export function badge(text: string, tone: Tone = "soft"): HTMLElement {
  return h("span", { class: `badge ${tone}` }, text);
}

type Fate = Exclude<DecisionSummary["fate"], "delivered" | "blocked" | undefined>;

/** Why a call that no rule blocked did not reach the app: in a word, and in a sentence. */
const UNDELIVERED: Readonly<Record<Fate, readonly [string, string]>> = {
  held: ["held", "Its reply waits for a person."],
  dropped: ["dropped", "It was not delivered, since the calls of one reply pass together or not at all."],
  abandoned: ["app left", "The app was gone before the call could be delivered."],
  denied: ["denied", "It was not delivered."],
  unanswered: ["unanswered", "Nobody answered while the app waited, so it was not delivered."],
  expired: ["expired", "Its approval expired, so it was not delivered."],
  already_used: ["not delivered", "Another request had used its approval."],
  too_many: ["not delivered", "Too many calls were waiting for approval."],
  too_large: ["not delivered", "It was too long to show to an approver."],
  unavailable: ["not delivered", "The store took no approval."],
};

/** What became of it, as far as that is known, and else what was decided. */
export function outcomeBadge({ action, enforced, fate, answer }: DecisionSummary): HTMLElement {
  if (!enforced && action !== "allow") return badge(`would ${action === "approve" ? "hold" : action}`, "info");
  if (fate === "delivered" && action === "approve") return badge("approved", "good");
  if (!fate || fate === "delivered" || fate === "blocked") return badge(OUTCOMES[action].done, OUTCOMES[action].tone);
  if (answer?.state === "denied" || fate === "denied") return badge("denied", "bad");
  return badge(answer && fate !== "held" && fate !== "dropped" ? "approved late" : UNDELIVERED[fate][0], "warn");
}

export function fateInWords({ fate, answer, answeredBy }: DecisionSummary): string | undefined {
  if (!fate) return undefined;
  const by = answer?.by ?? answeredBy;
  const isApproved = answer ? answer.state === "approved" : fate !== "denied";
  const isLate = isApproved && (fate === "unanswered" || fate === "abandoned");
  const said =
    by &&
    `${by} ${isApproved ? "approved" : "denied"} it${isLate ? " later, which holds if the app sends it again" : ""}.`;
  const end =
    fate === "delivered"
      ? "It was delivered to the app."
      : fate === "blocked"
        ? "The app did not get it."
        : UNDELIVERED[fate][1];
  return (isLate ? [end, said] : [said, end]).filter(Boolean).join(" ");
}

/** For a call whose fate the review or the user changed. */
export function answerBadge({ liftedBy, stoppedBy, enforced }: DecisionSummary): Child {
  if (liftedBy) return badge(`lifted by the ${liftedBy}`, "warn");
  return stoppedBy && (enforced ? badge("stopped by the review", "bad") : badge("the review would stop it", "info"));
}

export function code(text: string): HTMLElement {
  return h("code", {}, text);
}

export function note(...children: Child[]): HTMLElement {
  return h("p", { class: "soft" }, ...children);
}

export function section(title: string, ...children: Child[]): HTMLElement {
  return h("section", { class: "stack" }, h("h3", {}, title), ...children);
}

/** A list of names and values, without the rows that have no value. */
export function facts(rows: readonly (readonly [string, Child])[]): HTMLElement {
  return h("dl", {}, ...rows.flatMap(([name, value]) => (value ? [h("dt", {}, name), h("dd", {}, value)] : [])));
}

export function findingLines(findings: DecisionSummary["findings"]): HTMLElement[] {
  return findings.map(({ argument, value, from }) => h("p", {}, `${argument} `, h("b", {}, code(value)), ` ${from}`));
}

export function copyable(description: string, text: string): HTMLElement {
  const block = h("pre", {}, text);
  const result = h("span", { role: "status", class: "soft push" });
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(text);
      fill(result, "Copied");
    } catch {
      // Browsers give no clipboard to a page on plain HTTP, except on loopback.
      getSelection()?.selectAllChildren(block);
      fill(result, "Selected: press Ctrl+C or ⌘C");
    }
  });
  return h("div", { class: "stack" }, h("div", { class: "row" }, note(description), result, copy), block);
}

export function duration(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (minutes >= 2880) return `${Math.round(minutes / 1440)} days`;
  if (minutes >= 60) return `${Math.round(minutes / 6) / 10} h`;
  return minutes >= 1 ? `${minutes} min` : `${Math.round(ms / 1000)} s`;
}

const STRING_OR_SPACE = /"[^"\\]*(?:\\.[^"\\]*)*"|\s+/g;
const MIXED_SCRIPTS = /[a-z][\p{sc=Cyrillic}\p{sc=Greek}]|[\p{sc=Cyrillic}\p{sc=Greek}][a-z]/iu;

/** Nothing when parsing would lose something, as with a repeated key or a long number: the tool may read it otherwise. */
function faithfulEntries(text: string): [string, string][] | undefined {
  try {
    const parsed: unknown = JSON.parse(text);
    if (typeof parsed !== "object" || parsed === null || Array.isArray(parsed)) return undefined;
    const compact = text.replace(STRING_OR_SPACE, (token) => token.trim() && JSON.stringify(JSON.parse(token)));
    if (compact !== JSON.stringify(parsed)) return undefined;
    return Object.entries(parsed).map(([name, value]) => [
      name,
      typeof value === "string" && value !== "" ? value : JSON.stringify(value, null, 2),
    ]);
  } catch {
    return undefined;
  }
}

/** All of a call's arguments. Nothing is folded or cut, since the part out of sight is where an attack would sit. */
export function callArguments(text: string): Child[] {
  const entries = faithfulEntries(text);
  if (!entries?.length) return [h("pre", {}, text)];
  const rows = entries.flatMap(([name, value]) => [h("dt", {}, code(name)), h("dd", {}, code(value))]);
  const mixed = entries.filter(([, value]) => MIXED_SCRIPTS.test(value)).map(([name]) => name);
  return [
    h("dl", { class: "arguments" }, ...rows),
    mixed.length > 0 &&
      h("p", { class: "bad" }, `Look-alike letters: Latin is mixed with Cyrillic or Greek in ${mixed.join(", ")}.`),
  ];
}
