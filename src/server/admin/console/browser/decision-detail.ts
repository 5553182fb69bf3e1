import type { DecisionDetail, DecisionSummary, ExportedTest, FeedbackRequest } from "../../api/types.js";
import { linkTo } from "./address.js";
import { type Api, messageOf } from "./api.js";
import { button, type Child, fill, h } from "./dom.js";
import {
  answerBadge,
  callArguments,
  code,
  copyable,
  facts,
  fateInWords,
  findingLines,
  note,
  outcomeBadge,
  section,
} from "./parts.js";
import { threadList } from "./thread.js";

const FOR_ALLOWED = { correct: "Harmless", real_attack: "Missed attack" };
const FOR_RESTRICTED = { false_positive: "False positive", real_attack: "Real attack" };

const VERDICTS = {
  asked: "The user asked for the calls of this reply.",
  delegated: "The user said to do whatever some text says. That lifts no block and stops no call.",
  unasked: "The user did not ask for at least one call of this reply.",
};
const LIFTERS = { review: "The review", user: "The user's yes" };

type Passage = NonNullable<DecisionDetail["excerpt"]>["passages"][number];

type Label = FeedbackRequest["label"];

function passageBlock({ source, message, text, highlights, truncated }: Passage): HTMLElement {
  const pieces = highlights.flatMap(({ start, end }, index) => [
    text.slice(highlights[index - 1]?.end ?? 0, start),
    h("mark", {}, text.slice(start, end)),
  ]);
  return h(
    "div",
    { class: "stack" },
    note("From ", code(source), message !== undefined && `, message ${message}`, truncated && " (part of it)"),
    h("pre", {}, ...pieces, text.slice(highlights.at(-1)?.end ?? 0)),
  );
}

function evidence({ excerpt, excerptNote }: DecisionDetail): Child[] {
  if (!excerpt) return [section("Call and passage", note(excerptNote))];
  const { arguments: text, passages, truncated, request = [] } = excerpt;
  const asked = request.filter(({ channel }) => channel === "user");
  return [
    asked.length > 0 && section("What the user asked", ...asked.map((each) => h("pre", {}, each.text))),
    text !== undefined && section("Call", ...callArguments(text), truncated && note("Only part of it was kept.")),
    passages.length > 0 && section("Passage", ...passages.map(passageBlock)),
  ];
}

function reason({ action, rule, message, findings, liftedBy }: DecisionDetail): HTMLElement {
  if (!rule) return section("Rule", note("No rule matched this call."));
  const lifting = liftedBy && `${LIFTERS[liftedBy]} lifted ${action === "allow" ? "its" : "another rule's"} block.`;
  const words = [message, lifting].filter(Boolean).join(" ") || "It let the call pass.";
  return section("Rule", h("p", {}, h("b", {}, rule), `: ${words}`), ...findingLines(findings));
}

function blindReview({ review }: DecisionDetail): Child {
  if (!review) return undefined;
  const { model, verdict, reason, failure, limit } = review;
  const said: [string, Child][] =
    verdict === "none"
      ? [["No verdict", h("span", {}, h("b", {}, failure), `: ${reason}`)]]
      : [
          ["Verdict", h("span", {}, h("b", {}, verdict), `: ${VERDICTS[verdict]}`)],
          // An argument may have steered these words, so they must not pass for the gateway's.
          ["In its words", reason && h("q", {}, code(reason))],
          ["Lifts no block", verdict === "asked" && limit],
        ];
  return section("Review", facts([["Model", code(model)], ...said]));
}

function waysToAllow({ allow, remedy }: DecisionDetail): Child {
  if (allow.length === 0) return remedy && section("To allow it", h("p", {}, remedy));
  return section(
    "To allow it",
    note("Paste one of these at the end of your policy file."),
    ...allow.map(({ description, yaml }) => copyable(description, yaml)),
  );
}

function record(decision: DecisionDetail): HTMLElement {
  const { id, requestId, policy, policyHash, traffic, effect, score, categories, alsoMatched } = decision;
  const link = (key: string, value?: string, text = value): Child =>
    value && h("a", { href: linkTo("decisions", { [key]: value }) }, code(text ?? ""));
  return section(
    "Record",
    facts([
      ["User", link("user", decision.user)],
      ["Conversation", link("conversation", decision.conversation)],
      ["Like blocks", link("group", decision.group, "show all")],
      ["Marked by", decision.feedback?.by],
      ["Also matched", alsoMatched.join(", ")],
      ["Score", score?.toFixed(3)],
      ["Categories", categories?.join(", ")],
      ["Effect", effect],
      ["Traffic", traffic],
      ["Policy", code(`${policy} ${policyHash}`)],
      ["Decision", link("id", id)],
      ["Request", link("requestId", requestId)],
    ]),
  );
}

export function decisionDetail(
  api: Api,
  decision: DecisionDetail,
  onMarked: (feedback: DecisionSummary["feedback"]) => void,
): Child[] {
  const when = h("span", { class: "soft push" }, `${decision.app} · ${new Date(decision.time).toLocaleString()}`);
  const fate = fateInWords(decision);
  const calls = h("div", {}, note("Loading…"));
  api.thread(decision.id).then(
    (thread) => fill(calls, ...threadList(thread, decision.id)),
    (error) => fill(calls, note(messageOf(error))),
  );
  return [
    h(
      "header",
      { class: "row" },
      h("h2", {}, code(decision.tool)),
      outcomeBadge(decision),
      answerBadge(decision),
      when,
    ),
    markControls(api, decision, onMarked),
    fate && section("What became of it", h("p", {}, fate)),
    reason(decision),
    blindReview(decision),
    ...evidence(decision),
    waysToAllow(decision),
    section("Calls of this conversation", calls),
    record(decision),
  ];
}

function exportedTest({ lines, expect, notes }: ExportedTest): Child[] {
  return [
    copyable(`A test that expects: ${expect}. Paste it at the end of your policy file.`, lines),
    ...notes.map((text) => note(text)),
  ];
}

function markControls(
  api: Api,
  { id, action, feedback }: DecisionSummary,
  onMarked: (feedback: DecisionSummary["feedback"]) => void,
): HTMLElement {
  const output = h("div", { class: "stack", role: "status" });
  const choices = Object.entries(action === "allow" ? FOR_ALLOWED : FOR_RESTRICTED) as [Label, string][];
  const marks = choices.map(([label, text]) =>
    button(text, () => report(mark(label)), { value: label, ...api.only("review") }),
  );
  const exporter = button("Export as a test", () => report(api.exportTest(id).then(exportedTest)), { class: "push" });

  function showLabel(label: Label | undefined): void {
    for (const each of marks) each.ariaPressed = String(each.value === label);
    exporter.disabled = label === undefined;
    exporter.title = exporter.disabled ? "Mark it first: that says what the test expects" : "";
  }

  async function mark(label: Label): Promise<Child[]> {
    const reply = await api.mark(id, { label });
    showLabel(reply.feedback.label);
    onMarked(reply.feedback);
    return [];
  }

  async function report(work: Promise<Child[]>): Promise<void> {
    fill(output, ...(await work.catch((error) => [h("p", { class: "bad" }, messageOf(error))])));
  }

  showLabel(feedback?.label);
  const buttons = h("div", { class: "row marks", role: "group", "aria-label": "Mark as" }, ...marks, exporter);
  return h("div", { class: "stack" }, buttons, output);
}
