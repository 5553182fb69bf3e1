import { Hono } from "hono";
import { z } from "zod";
import { LIFTERS, VERDICTS } from "../../../policy/schema.js";
import { allowTool } from "../../../record/decisions/allow-lines.js";
import type { Found, Search } from "../../../record/decisions/archive.js";
import type { Entry } from "../../../record/decisions/entries.js";
import { exportTest } from "../../../record/decisions/export-test.js";
import { groupOf } from "../../../record/decisions/groups.js";
import type { DecisionLog } from "../../../record/decisions/log.js";
import { threadOf } from "../../../record/decisions/thread.js";
import {
  ACTIONS,
  type AllowLines,
  type Feedback,
  LABELS,
  type Label,
  type StoredDecision,
} from "../../../record/decisions/types.js";
import type { Telemetry } from "../../../record/telemetry/telemetry.js";
import { positionOf } from "../../../store/store.js";
import type { App } from "../../routing/settings.js";
import { type AdminEnv, needs } from "../access.js";
import { ApiFailure, bodyOf, moment, queryOf, text } from "./input.js";
import type { DecisionDetail, DecisionPage, DecisionSummary, FeedbackReply, FeedbackRequest, Thread } from "./types.js";

/** One value, or several with commas. */
function someOf<const Value extends string>(values: readonly Value[]): z.ZodType<Value[]> {
  return text.transform((list) => list.split(",")).pipe(z.array(z.enum(values)));
}

const filters = z
  .strictObject({
    action: someOf(ACTIONS),
    liftedBy: someOf(LIFTERS),
    verdict: someOf([...VERDICTS, "none"]),
    enforced: z.enum(["true", "false"]),
    kind: z.enum(["call", "sentinel"]),
    rule: text,
    tool: text,
    app: text,
    traffic: text,
    requestId: text,
    user: text,
    conversation: text,
    group: text,
    fate: text,
    label: z.enum([...LABELS, "none", "any"]),
    since: moment,
    until: moment,
    limit: z.coerce.number().int().min(1).max(200),
    before: z.string().regex(/^\d{13}[\w-]{1,64}$/, "must be the `next` of an earlier page"),
  })
  .partial();

/** The query of `GET /api/decisions`. */
const searchSchema = filters.transform(
  ({ action, liftedBy, verdict, label, since, until, limit = 50, before, rule, group, ...named }): Search => ({
    actions: action ?? (group ? ["block"] : undefined),
    liftedBy,
    verdicts: verdict,
    label,
    since,
    limit,
    before: before ?? (until === undefined ? undefined : positionOf({ id: "", time: until })),
    matches: (decision) =>
      (!rule || [decision.rule, ...decision.alsoMatched].some((each) => isSame(each, rule))) &&
      (!group || groupOf(decision) === group) &&
      Object.entries(named).every(([key, value]) => isSame(decision[key as keyof StoredDecision], value)),
  }),
);

function isSame(value: unknown, wanted: string): boolean {
  return value !== undefined && String(value).toLowerCase() === wanted.toLowerCase();
}

const feedbackSchema: z.ZodType<FeedbackRequest> = z.strictObject({ label: z.enum(LABELS) });

function summaryOf({ decision, feedback, answer }: Found): DecisionSummary {
  const { allow: _allow, like: _like, earlier: _earlier, heldUntil: _heldUntil, ...shown } = decision;
  return { ...shown, feedback, answer, group: groupOf(decision) };
}

function allowLinesOf({ decision, excerpt }: Entry): AllowLines[] {
  const kept = [...(excerpt?.allow ?? []), ...decision.allow];
  return kept.length === 0 && decision.kind === "call" && decision.action !== "allow" ? allowTool(decision) : kept;
}

function checkFits(label: Label, { action }: StoredDecision): void {
  if (action === "allow" && label === "false_positive") {
    throw new ApiFailure("invalid_request", "label: this call was allowed, so use correct or real_attack.");
  }
  if (action !== "allow" && label === "correct") {
    throw new ApiFailure("invalid_request", "label: this was restricted, so use false_positive or real_attack.");
  }
}

/** Stores an operator's mark, and counts it. */
export type Marker = (
  found: Found & Entry,
  label: Label,
  author: Pick<Feedback, "by" | "group">,
) => Promise<FeedbackReply>;

export function marker({ archive }: DecisionLog, telemetry: Pick<Telemetry, "feedback">): Marker {
  return async (found, label, author) => {
    const { id, app, action, enforced, rule, traffic } = found.decision;
    checkFits(label, found.decision);
    // A look at this very decision counts for more than its group's mark, even if it agrees.
    const stands = found.feedback?.label === label && (author.group || !found.feedback.group);
    const feedback = stands && found.feedback ? found.feedback : { label, ...author, time: new Date().toISOString() };
    const previous = (await archive.mark(found, feedback)) ?? null;
    telemetry.feedback({ app, action, enforced, rule, traffic, label, previous, by: author.by });
    return { id, feedback, previous };
  };
}

export function decisionRoutes(log: DecisionLog, mark: Marker, apps: readonly App[]): Hono<AdminEnv> {
  const { archive } = log;
  const noExcerpt =
    log.settings.excerpts === "none"
      ? "No excerpt was kept. Serve with --excerpts passage or --excerpts conversation to keep the text of later decisions."
      : "No excerpt is kept: it has expired, or newer ones have taken its place.";

  async function find(id: string): Promise<Found & Entry> {
    await log.flush();
    const found = await archive.get(id);
    if (found) return found;
    throw new ApiFailure("not_found", "No decision has this id. It may have expired.");
  }

  return new Hono<AdminEnv>()
    .get("/", async (c) => {
      const search = queryOf(c, searchSchema);
      await log.flush();
      const { found, next } = await archive.search(search);
      return c.json({ decisions: found.map(summaryOf), next } satisfies DecisionPage);
    })
    .get("/:id", async (c) => {
      const found = await find(c.req.param("id"));
      const { excerpt = null } = found;
      const details = { allow: allowLinesOf(found), excerpt, excerptNote: excerpt ? null : noExcerpt };
      return c.json({ ...summaryOf(found), ...details } satisfies DecisionDetail);
    })
    .get("/:id/conversation", async (c) => {
      const { earlier, found } = await threadOf(await find(c.req.param("id")), archive);
      return c.json({ earlier, decisions: found.map(summaryOf) } satisfies Thread);
    })
    .post("/:id/feedback", needs("review"), async (c) => {
      const { label } = await bodyOf(c, feedbackSchema, '{"label": "false_positive"}');
      return c.json(await mark(await find(c.req.param("id")), label, { by: c.get("operator").name }));
    })
    .get("/:id/test", async (c) => {
      const { decision, excerpt, feedback } = await find(c.req.param("id"));
      if (decision.kind === "sentinel") {
        throw new ApiFailure("not_testable", "Policy tests judge calls. Check a text with `firebreak scan`.");
      }
      if (!excerpt) throw new ApiFailure("no_excerpt", `A test needs the call's text. ${noExcerpt}`);
      if (!feedback) throw new ApiFailure("not_reviewed", "Mark the decision first: that says what the test expects.");
      const test = exportTest(
        decision,
        excerpt,
        feedback.label,
        apps.find(({ name }) => name === decision.app)?.policy().name,
      );
      const wantsYaml = c.req.header("accept")?.includes("yaml");
      return wantsYaml ? c.body(test.yaml, 200, { "content-type": "application/yaml" }) : c.json(test);
    });
}
