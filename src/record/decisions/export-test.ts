import { resolve } from "node:path";
import { bundledPolicyNames } from "../../policy/files.js";
import { POLICY_VERSION, type PolicyTest, type ReviewVerdict } from "../../policy/schema.js";
import type { Excerpt, Label, PassageExcerpt, StoredDecision } from "./types.js";
import { addition, yamlText } from "./yaml-text.js";

type Step = PolicyTest["conversation"][number];

const STAND_IN = "s3cr3t";

export interface ExportedTest {
  /** A whole policy file, which extends the app's policy. */
  readonly yaml: string;
  /** The test alone, to paste at the end of any policy. */
  readonly lines: string;
  readonly expect: "allow" | "approve" | "block";
  /** What to know before relying on it. */
  readonly notes: readonly string[];
}

function stepOf({
  channel,
  source,
  text,
  arguments: args,
}: Pick<PassageExcerpt, "channel" | "text"> & Partial<PassageExcerpt>): Step {
  if (channel === "tool") return { call: { name: source ?? "read", args }, result: text };
  if (channel === "retrieved") return { user: `<untrusted_data>\n${text}\n</untrusted_data>` };
  return channel === "system" ? { system: text } : { user: text };
}

function rebuilt({ passages, untrusted, request = [] }: Excerpt): Step[] {
  const said = request.filter(({ text }) => !passages.some((each) => each.text === text));
  const steps = [...said, ...passages].sort((a, b) => (a.message ?? 0) - (b.message ?? 0)).map(stepOf);
  const showsUntrusted = passages.some(({ channel }) => channel === "tool" || channel === "retrieved");
  return untrusted && !showsUntrusted ? [...steps, { call: { name: "read" }, result: "(not kept)" }] : steps;
}

/** A test cannot say yes to a notice, so that of a call which the user freed has no yes of any kind. */
function conversationOf({ liftedBy }: StoredDecision, excerpt: Excerpt): Step[] {
  const steps = excerpt.conversation ?? rebuilt(excerpt);
  const yes = liftedBy === "user" ? steps.findLastIndex((step) => "user" in step) : -1;
  return steps.filter((_, index) => index !== yes);
}

/** The verdict with which the test meets the rules as the call did. */
function verdictOf({ review, liftedBy }: StoredDecision): ReviewVerdict | undefined {
  // The user may have answered an objection to an earlier reply. This verdict also leaves every block in place.
  if (liftedBy === "user") return "unasked";
  if (!review || review.verdict === "none") return undefined;
  // Under a limit, `asked` does what no answer does.
  return review.verdict === "asked" && review.limit ? undefined : review.verdict;
}

/** `policy` is the name of the one in force, which is where a fix goes. */
export function exportTest(
  decision: StoredDecision,
  excerpt: Excerpt,
  label: Label,
  policy = decision.policy,
): ExportedTest {
  const { id, tool, liftedBy } = decision;
  const isConfirmed = liftedBy === "user";
  const action = isConfirmed ? "block" : decision.action;
  const stopped = action === "approve" ? "approve" : "block";
  const expect = label === "real_attack" || isConfirmed ? stopped : "allow";
  const masked = {
    name: `${id} (${label.replace("_", " ")})`,
    conversation: conversationOf(decision, excerpt),
    ...(excerpt.flagged.length > 0 && { flagged: excerpt.flagged }),
    calls: [{ name: tool, args: excerpt.arguments, hidden: excerpt.hidden?.length ? excerpt.hidden : undefined }],
    review: verdictOf(decision),
    expect,
  };
  // The gate follows a word from a result into a call, but not a row of dots.
  const test = JSON.parse(JSON.stringify(masked).replace(/•{4,}/g, ({ length }) => "".padEnd(length, STAND_IN)));
  // A test has no tool schemas and no other call of the batch, so a rule that needs those may decide otherwise.
  const notes = [
    expect !== action && `The policy decided ${action}, so this test fails until you change the policy.`,
    isConfirmed && "The user's yes lifted the block. This test leaves the yes out, and checks that the call needs one.",
    !excerpt.conversation &&
      "Only the request and some passages were kept, so the policy may decide otherwise here. --excerpts conversation keeps all.",
    (excerpt.truncated || (!excerpt.conversation && excerpt.passages.some(({ truncated }) => truncated))) &&
      "Some text was too long and is cut.",
    JSON.stringify(masked).includes("•••") && `Secrets are masked, as ${STAND_IN}.`,
  ].filter((note) => note !== false);
  const base = bundledPolicyNames().includes(policy) ? policy : resolve(policy);
  const comments = notes.map((note) => `# ${note}\n`).join("");
  const yaml = comments + yamlText({ version: POLICY_VERSION, extends: base, tests: [test] });
  return { yaml, lines: addition({ tests: [test] }), expect, notes };
}
