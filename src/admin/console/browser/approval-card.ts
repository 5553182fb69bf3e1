import type { ApprovalRequest } from "../../api/types.js";
import { type Api, type Approval, messageOf } from "./api.js";
import { callArguments } from "./call-arguments.js";
import { button, fill, h } from "./dom.js";
import { badge, code, findingLines, section } from "./parts.js";

export interface ApprovalCard {
  readonly element: HTMLElement;
  tick(): void;
  /** It no longer waits: someone answered, or it expired. */
  close(): void;
}

function timeLeft(expiresAt: number): string {
  const seconds = Math.max(0, Math.ceil((expiresAt - Date.now()) / 1000));
  return `expires in ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function approvalCard(api: Api, approval: Approval): ApprovalCard {
  const { id, tool, app, rule, message, findings, expiresAt } = approval;
  const timer = h("span", { class: "soft push", role: "timer" }, timeLeft(expiresAt));
  const outcome = h("span", { role: "status" });
  const approve = button("Approve", () => answer("approve"), { class: "primary" });
  const deny = button("Deny", () => answer("deny"));

  function settle(result: HTMLElement): void {
    approve.disabled = true;
    deny.disabled = true;
    timer.hidden = true;
    fill(outcome, result);
  }

  async function answer(decision: ApprovalRequest["decision"]): Promise<void> {
    try {
      // The first answer stands, and it may be someone else's.
      const { state } = await api.answer(id, { decision, by: "console" });
      settle(state === "denied" ? badge("denied", "bad") : badge("approved", "good"));
    } catch (error) {
      fill(outcome, h("span", { class: "bad" }, messageOf(error)));
    }
  }

  return {
    element: h(
      "article",
      { class: "card stack padded" },
      h("header", { class: "row" }, h("h2", {}, code(tool)), badge(app), timer),
      section("Rule", h("p", {}, h("b", {}, rule), `: ${message}`), ...findingLines(findings)),
      section("The whole call", ...callArguments(approval.arguments)),
      h("div", { class: "row" }, approve, deny, outcome),
    ),
    tick: () => fill(timer, timeLeft(expiresAt)),
    close() {
      if (!approve.disabled) settle(badge("expired, or answered elsewhere"));
    },
  };
}
