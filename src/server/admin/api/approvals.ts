import { Hono } from "hono";
import { z } from "zod";
import type { ApprovalDesk, PendingApproval } from "../../../engine/approvals/types.js";
import type { Archive } from "../../../record/decisions/archive.js";
import type { Telemetry } from "../../../record/telemetry/telemetry.js";
import { type AdminEnv, needs } from "../access.js";
import { ApiFailure, bodyOf } from "./input.js";
import type { ApprovalList, ApprovalRequest } from "./types.js";

/** Other keys are ignored. No body can say who answers: the credential does. */
const answerSchema: z.ZodType<ApprovalRequest> = z.object({ decision: z.enum(["approve", "deny"]) });

function found(approval: PendingApproval | undefined): PendingApproval {
  if (approval) return approval;
  throw new ApiFailure("not_found", "No approval has this id. It may have expired.");
}

export function approvalRoutes(
  approvals: ApprovalDesk,
  archive: Archive,
  telemetry: Pick<Telemetry, "answered">,
): Hono<AdminEnv> {
  return new Hono<AdminEnv>()
    .get("/", async (c) => c.json({ approvals: await approvals.list() } satisfies ApprovalList))
    .get("/:id", async (c) => c.json(found(await approvals.get(c.req.param("id")))))
    .post("/:id", needs("approve"), async (c) => {
      const { decision } = await bodyOf(c, answerSchema, '{"decision": "approve"}');
      const { state, waiting } = found(await approvals.get(c.req.param("id")));
      const approval = found(await approvals.decide(c.req.param("id"), decision, c.get("operator").name));
      const { id, decisionId, app, decidedBy: by = "", decidedAt = 0 } = approval;
      const isDenied = approval.state === "denied";
      if (isDenied !== (decision === "deny"))
        throw new ApiFailure("already_decided", `This approval is already ${approval.state}. The first answer stands.`);
      if (state !== "pending") return c.json(approval);
      const answer = { state: isDenied ? "denied" : "approved", by, time: new Date(decidedAt).toISOString() } as const;
      telemetry.answered({ id, decisionId, app, waiting, ...answer });
      await archive.noteAnswer(decisionId, answer);
      // The holder may have gone on with the answer already.
      return c.json({ ...approval, waiting });
    });
}
