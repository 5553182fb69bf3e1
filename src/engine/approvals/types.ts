import type { Finding, Restricted } from "../../gate/decision.js";
import type { Refusal } from "../../gate/notice.js";
import type { ToolCall } from "../../protocols/conversation.js";
import type { Identity } from "../../record/identity.js";
import type { ApprovalEvent } from "../../record/telemetry/gate-trace.js";

/** A held call as its approver sees it. `tool`, `arguments` and the findings are untrusted text. */
export interface PendingApproval {
  readonly id: string;
  readonly state: "pending" | "approved" | "denied" | "used";
  /** Whether a client still waits for the answer. If none does, an approved call passes when the app sends it again. */
  readonly waiting: boolean;
  /** Of the decision and the request that first asked. The calls of one reply share the latter. */
  readonly decisionId: string;
  readonly requestId: string;
  readonly app: string;
  /** As the request named them. */
  readonly user?: string;
  readonly conversation?: string;
  readonly tool: string;
  /** Whole, and with references expanded: what the client would get. */
  readonly arguments: string;
  readonly rule: string;
  readonly message: string;
  readonly findings: readonly Finding[];
  /** Milliseconds since 1970, like the other times. */
  readonly createdAt: number;
  readonly expiresAt: number;
  readonly decidedAt?: number;
  readonly decidedBy?: string;
}

export interface HeldCall {
  readonly call: ToolCall;
  readonly decisionId: string;
  readonly decision: Restricted;
}

/** The held calls of one reply. All of them pass, or none. */
export interface Hold {
  readonly calls: readonly HeldCall[];
  readonly caller: string;
  readonly app: string;
  readonly requestId: string;
  readonly identity?: Identity;
  readonly waitMs: number;
  readonly expiresMs: number;
  /** The request has `store: false`. */
  readonly transient?: boolean;
  /** Fires when the client leaves. */
  readonly signal: AbortSignal;
  report(event: ApprovalEvent): void;
}

export type Ruling =
  /** The grants are taken. Call `confirm` as the calls leave, or `giveBack` if they do not. */
  | { readonly kind: "granted"; confirm(): void; giveBack(): Promise<void> }
  /** `decisionId` is of the call that stood in the way. */
  | { readonly kind: "refused"; readonly why: Refusal; readonly decisionId?: string };

/** What the admin API uses. Each throws `store_unavailable` in an outage. */
export interface ApprovalDesk {
  /** Those that await an answer, oldest first. */
  list(): Promise<PendingApproval[]>;
  /** Nothing if it is unknown or has expired. */
  get(id: string): Promise<PendingApproval | undefined>;
  /** The first answer stands. Gives the approval as it then is, so its `state` may be another than was asked for. */
  decide(id: string, answer: "approve" | "deny", by?: string): Promise<PendingApproval | undefined>;
}

export interface Approvals extends ApprovalDesk {
  /** Asks for whatever has not been asked yet, and waits. A store outage is a refusal. */
  hold(hold: Hold): Promise<Ruling>;
  /** Ends every hold at once, and later ones do not wait. Call it BEFORE draining requests. */
  close(): Promise<void>;
}
