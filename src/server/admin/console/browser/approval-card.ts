import type { ApprovalRequest } from "../../api/types.js";
import { type Api, type Approval, messageOf } from "./api.js";
import { type Confirmation, confirmApproval } from "./confirmation.js";
import { button, fill, h } from "./dom.js";
import { badge, callArguments, code, findingLines, section, type Tone } from "./parts.js";

export interface ApprovalCard {
  readonly element: HTMLElement;
  tick(): void;
  /** Whether a client still waits for the answer. */
  show(waiting: boolean): void;
  /** It no longer waits: someone answered, or it expired. */
  close(): void;
}

function timeLeft(expiresAt: number): string {
  const seconds = Math.max(0, Math.ceil((expiresAt - Date.now()) / 1000));
  return `expires in ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** The card keeps one height for life, since any change would move the buttons of the cards below it. */
export function approvalCard(api: Api, approval: Approval): ApprovalCard {
  const { id, tool, app, rule, message, findings, expiresAt } = approval;
  const timer = h("span", { class: "soft push", role: "timer" }, timeLeft(expiresAt));
  const outcome = h("span", { role: "status" });
  const approve = button("Approve…", askToConfirm, {
    class: "primary",
    "aria-haspopup": "dialog",
    ...api.only("approve"),
  });
  const deny = button("Deny", () => answer("deny"), api.only("approve"));
  const wait = h("p", { class: "wait" });
  let confirmation: Confirmation | undefined;
  let isSettled = false;

  function askToConfirm(): void {
    confirmation = confirmApproval(approval, () => answer("approve"));
  }

  function settle(result: string, tone?: Tone): void {
    isSettled = true;
    wait.style.visibility = "hidden";
    approve.disabled = true;
    deny.disabled = true;
    timer.style.visibility = "hidden";
    fill(outcome, badge(result, tone));
    confirmation?.withdraw(result);
  }

  async function answer(decision: ApprovalRequest["decision"]): Promise<void> {
    try {
      // The first answer stands, and it may be someone else's.
      const { state, waiting } = await api.answer(id, { decision });
      if (state === "denied") settle("denied", "bad");
      else settle(waiting ? "approved" : "approved, if the app sends it again", waiting ? "good" : "warn");
    } catch (error) {
      fill(outcome, h("span", { class: "bad" }, messageOf(error)));
    }
  }

  return {
    element: h(
      "article",
      { class: "card stack padded" },
      h("header", { class: "row" }, h("h2", {}, code(tool)), badge(app), timer),
      wait,
      section("Rule", h("p", {}, h("b", {}, rule), `: ${message}`), ...findingLines(findings)),
      section("The whole call", ...callArguments(approval.arguments)),
      h("div", { class: "row answers" }, approve, deny, outcome),
    ),
    tick: () => fill(timer, timeLeft(expiresAt)),
    show(waiting) {
      const words = waiting
        ? "The app is waiting for the answer."
        : "Nobody waits any more. An approval delivers nothing, unless the app sends this call again.";
      if (wait.textContent !== words) fill(wait, h("b", { class: waiting ? "good" : "warn" }, words));
    },
    close() {
      if (isSettled) return;
      settle("expired, or answered elsewhere");
      api.approval(id).then(
        ({ state, decidedBy }) =>
          decidedBy && settle(`answered elsewhere: ${decidedBy} ${state === "denied" ? "denied" : "approved"} it`),
        () => undefined,
      );
    },
  };
}
