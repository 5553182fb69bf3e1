import type { PendingApproval } from "../../../engine/approvals/types.js";
import type {
  AllowLines,
  Answer,
  Excerpt,
  ExcerptLevel,
  Feedback,
  Group,
  Label,
  StoredDecision,
} from "../../../record/decisions/types.js";
import type { BlindSpot } from "../../../record/sight/blind-spot.js";
import type { StoreState } from "../../../store/store.js";

// The JSON of the admin API. Any string in it may have been written by an attacker.

/** Every answer that is not 2xx. */
export interface ApiError {
  readonly error: { readonly code: string; readonly message: string };
}

/** Each may do what those before it may: read, mark decisions, and answer approvals. */
export const ROLES = ["view", "review", "approve"] as const;
export type Role = (typeof ROLES)[number];

export interface Operator {
  readonly name: string;
  readonly role: Role;
  readonly via: "token" | "proxy";
}

export interface DecisionSummary extends Omit<StoredDecision, "allow" | "like" | "earlier" | "heldUntil"> {
  readonly feedback: Feedback | null;
  readonly answer?: Answer;
  /** Of a block. */
  readonly group?: string;
}

/** GET /api/decisions/:id/conversation */
export interface Thread {
  /** The tools of calls before the first decision that is still kept. They all ran. */
  readonly earlier: readonly string[];
  /** Oldest first. */
  readonly decisions: readonly DecisionSummary[];
}

/** GET /api/overview?hours=&app=&traffic= */
export type { Overview } from "../../../record/decisions/types.js";

/** GET /api/groups?since=&app=&traffic= */
export interface GroupList {
  /** Those with the most unmarked blocks first. */
  readonly groups: readonly Group[];
  /** False if only the newest blocks were read. */
  readonly complete: boolean;
}

/** POST /api/groups/:id/feedback, which marks all its blocks but those that were marked one by one. */
export interface GroupMarked {
  readonly id: string;
  readonly marked: number;
}

/**
 * GET /api/decisions
 * ?action=&liftedBy=&verdict=&enforced=&kind=&rule=&tool=&app=&traffic=&label=&requestId=&user=&conversation=&group=&fate=
 * &since=&until=&limit=&before=
 */
export interface DecisionPage {
  /** Newest first. */
  readonly decisions: readonly DecisionSummary[];
  /** The `before` of the next page. A short page can have one too. */
  readonly next: string | null;
}

/** GET /api/decisions/:id */
export interface DecisionDetail extends DecisionSummary {
  /** Alternatives, the narrowest first. */
  readonly allow: readonly AllowLines[];
  readonly excerpt: Excerpt | null;
  /** Why there is no excerpt, and how to get one. */
  readonly excerptNote: string | null;
}

/** POST /api/decisions/:id/feedback. A restricted decision takes no `correct`, an allowed one no `false_positive`. */
export interface FeedbackRequest {
  readonly label: Label;
}

export interface FeedbackReply {
  readonly id: string;
  readonly feedback: Feedback;
  readonly previous: Label | null;
}

/** GET /api/decisions/:id/test. 409 when the decision is not marked, has no excerpt or is the sentinel's. */
export type { ExportedTest } from "../../../record/decisions/export-test.js";

/** GET /api/approvals. GET /api/approvals/:id gives one. */
export interface ApprovalList {
  readonly approvals: readonly PendingApproval[];
}

/** POST /api/approvals/:id, which answers with the approval. */
export interface ApprovalRequest {
  readonly decision: "approve" | "deny";
}

export interface ActivePolicy {
  readonly app: string;
  readonly name: string;
  readonly hash: string;
  readonly mode: "enforce" | "monitor";
  readonly rules: readonly {
    readonly id: string;
    readonly action: string;
    readonly mode: "enforce" | "monitor";
    readonly overrides: readonly string[];
    readonly message?: string;
  }[];
  /** The files as they were loaded, the app's own first. */
  readonly sources: readonly { readonly file: string; readonly text: string }[];
  /** Why the files no longer load. The policy above stays in force. */
  readonly error: { readonly message: string; readonly time: string } | null;
}

/** GET /api/policy, of the replica that answers. */
export interface PolicyReport {
  readonly policies: readonly ActivePolicy[];
}

/** GET /api/blind-spots, of all replicas. */
export interface BlindSpotList {
  readonly blindSpots: readonly BlindSpot[];
}

/** GET /api/status, of the replica that answers. */
export interface Status {
  /** Who asks. */
  readonly operator: Operator;
  readonly store: StoreState;
  readonly excerpts: ExcerptLevel;
  readonly keepMs: number;
  readonly excerptKeepMs: number;
  /** Decisions that did not reach the store. */
  readonly dropped: number;
}
