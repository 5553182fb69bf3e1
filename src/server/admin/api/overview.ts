import { Hono } from "hono";
import { z } from "zod";
import { groupOf, groupsIn } from "../../../record/decisions/groups.js";
import type { DecisionLog } from "../../../record/decisions/log.js";
import { overviewOf, within } from "../../../record/decisions/overview.js";
import type { StoredDecision } from "../../../record/decisions/types.js";
import { type AdminEnv, needs } from "../access.js";
import type { Marker } from "./decisions.js";
import { ApiFailure, bodyOf, moment, queryOf, text } from "./input.js";
import type { GroupList, GroupMarked, Overview } from "./types.js";

const MAX_HOURS = 31 * 24;
const MARKED_AT_ONCE = 100;

const whose = { app: text.optional(), traffic: text.optional() };
const periodSchema = z.strictObject({ ...whose, hours: z.coerce.number().int().min(1).max(MAX_HOURS).default(24) });
const groupsSchema = z.strictObject({ ...whose, since: moment.optional() });
const markSchema = groupsSchema.extend({ label: z.enum(["false_positive", "real_attack"]), until: moment.optional() });

export function overviewRoutes(log: DecisionLog, mark: Marker): Hono<AdminEnv> {
  const { archive, tally } = log;
  return new Hono<AdminEnv>()
    .get("/overview", async (c) => {
      const period = queryOf(c, periodSchema);
      await log.flush();
      return c.json((await overviewOf(period, tally, archive)) satisfies Overview);
    })
    .get("/groups", async (c) => {
      const query = queryOf(c, groupsSchema);
      await log.flush();
      return c.json((await groupsIn(archive, { since: query.since, matches: within(query) })) satisfies GroupList);
    })
    .post("/groups/:id/feedback", needs("review"), async (c) => {
      const { label, until = Date.now(), ...query } = await bodyOf(c, markSchema, '{"label": "false_positive"}');
      const id = c.req.param("id");
      await log.flush();
      const matches = (each: StoredDecision): boolean =>
        groupOf(each) === id && within(query)(each) && Date.parse(each.time) <= until;
      const { found } = await archive.gather({ since: query.since, actions: ["block"], matches });
      if (found.length === 0) throw new ApiFailure("not_found", "No block is in this group. They may have expired.");
      // What somebody judged on its own stands.
      const open = found.filter(({ feedback }) => !feedback || feedback.group);
      for (let at = 0; at < open.length; at += MARKED_AT_ONCE) {
        const some = await Promise.all(
          open.slice(at, at + MARKED_AT_ONCE).map(({ decision }) => archive.get(decision.id, decision.time)),
        );
        await Promise.all(some.map((each) => each && mark(each, label, { by: c.get("operator").name, group: true })));
      }
      return c.json({ id, marked: open.length } satisfies GroupMarked);
    });
}
