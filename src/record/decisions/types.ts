import type { Finding, Review } from "../../gate/decision.js";
import type { Refusal } from "../../gate/notice.js";
import type { Effect } from "../../policy/facts.js";
import type { Lifter, PolicyTest } from "../../policy/schema.js";
import type { Span } from "../../text/span.js";

export const FORMAT_VERSION = 1;

export const EXCERPT_LEVELS = ["none", "passage", "conversation"] as const;
export type ExcerptLevel = (typeof EXCERPT_LEVELS)[number];

export const ACTIONS = ["allow", "flag", "redact", "approve", "block"] as const;
export type Action = (typeof ACTIONS)[number];

/** `correct` is for an allowed call that was harmless. `real_attack` on an allowed call is a miss. */
export const LABELS = ["false_positive", "real_attack", "correct"] as const;
export type Label = (typeof LABELS)[number];

export interface Feedback {
  readonly label: Label;
  readonly time: string;
  /** The operator's name. */
  readonly by?: string;
  /** It was given to a whole group, and not after a look at this decision. */
  readonly group?: true;
}

/** `dropped`: it went with a call that was stopped. `abandoned`: the client left. A refusal is that of its approval. */
export type Fate = "delivered" | "blocked" | "dropped" | "held" | "abandoned" | Refusal;

/** What became of a call. Absent where the gateway cannot know. */
export interface Ending {
  readonly fate?: Fate;
  /** With `held`, in milliseconds since 1970. Past it, the replica that held the call has died. */
  readonly heldUntil?: number;
  /** Who approved or denied it while its client waited. */
  readonly answeredBy?: string;
}

/** A person's answer to the approval that a decision opened, whether or not its client still waited. */
export interface Answer {
  readonly state: "approved" | "denied";
  readonly by: string;
  readonly time: string;
}

/** Lines to paste at the end of the policy. */
export interface AllowLines {
  readonly scope: "call" | "targets" | "like" | "sentences" | "tool";
  /** What they let through, in words. */
  readonly description: string;
  readonly yaml: string;
}

/** Of the traffic, it holds only the tool's name, the targets of a restricted call and a reviewer's reason. */
export interface StoredDecision extends Ending {
  readonly version: typeof FORMAT_VERSION;
  readonly id: string;
  /** ISO 8601. */
  readonly time: string;
  readonly requestId: string;
  readonly app: string;
  readonly traffic: string;
  /** As the request named them. */
  readonly user?: string;
  readonly conversation?: string;
  /** The same for all decisions of one conversation, named or not. */
  readonly thread?: string;
  /** How many calls the conversation had before this one. */
  readonly step?: number;
  /** Of a restricted call: the tools of the last calls before its reply. */
  readonly earlier?: readonly string[];
  /** Its request had `store: false`. */
  readonly transient?: true;
  readonly policy: string;
  readonly policyHash: string;
  readonly kind: "call" | "sentinel";
  /** For the sentinel, the tool that the text came from, else its channel. */
  readonly tool: string;
  readonly effect?: Effect;
  readonly action: Action;
  /** False in monitor mode. */
  readonly enforced: boolean;
  readonly rule?: string;
  readonly alsoMatched: readonly string[];
  readonly cleared?: readonly string[];
  readonly message?: string;
  readonly remedy?: string;
  readonly findings: readonly Finding[];
  readonly review?: Review;
  /** Who lifted a block. On an allowed call, it is the block of `rule`. */
  readonly liftedBy?: Lifter;
  /** `rule` is a `review` rule, so it blocks only because of the verdict. */
  readonly stoppedBy?: "review";
  /** The sentinel's. */
  readonly score?: number;
  readonly categories?: readonly string[];
  readonly allow: readonly AllowLines[];
  /** For this block and those like it. */
  readonly like?: AllowLines;
}

export interface PassageExcerpt {
  /** The tool that returned it, else its channel. */
  readonly source: string;
  readonly channel: "system" | "user" | "tool" | "retrieved" | "tool_descriptions";
  /** The index of its message in the request. */
  readonly message?: number;
  /** Of the call that returned it. They tell the gate what kind of text it is. */
  readonly arguments?: string;
  readonly text: string;
  /** UTF-16 offsets into `text`, in order and apart. */
  readonly highlights: readonly Span[];
  /** `text` is only part of the passage. */
  readonly truncated: boolean;
}

/** Content, with secrets masked. */
export interface Excerpt {
  readonly version: typeof FORMAT_VERSION;
  readonly level: Exclude<ExcerptLevel, "none">;
  /** A call's, as JSON text unless `truncated`. */
  readonly arguments?: string;
  /** The paths of the arguments that hold hidden text. */
  readonly hidden?: readonly string[];
  readonly passages: readonly PassageExcerpt[];
  /** What the agent was asked to do, oldest first. Only where the conversation is not kept. */
  readonly request?: readonly {
    readonly channel: "system" | "user";
    readonly message: number;
    readonly text: string;
  }[];
  /** In the steps of a policy test. */
  readonly conversation?: PolicyTest["conversation"];
  /** The model may have read untrusted text. */
  readonly untrusted: boolean;
  /** The pieces of the kept text that the sentinel flagged. */
  readonly flagged: readonly string[];
  /** The arguments or the conversation were cut. */
  readonly truncated: boolean;
  readonly allow: readonly AllowLines[];
}

/** Each call has one of the first six. `hits` are texts in which the sentinel found an injection. */
export const OUTCOMES = ["passed", "blocked", "wouldBlock", "held", "liftedByReview", "liftedByUser", "hits"] as const;
export type Outcome = (typeof OUTCOMES)[number];
export type Counts = Readonly<Record<Outcome | "calls", number>>;

export interface Ranked {
  readonly name: string;
  readonly count: number;
}

export interface Overview {
  readonly since: string;
  /** The length of each step of `series`. */
  readonly stepMs: number;
  readonly totals: Counts;
  readonly series: readonly (Counts & { readonly time: string })[];
  /** These three by the calls that were blocked or held, or would have been. */
  readonly rules: readonly Ranked[];
  readonly tools: readonly Ranked[];
  readonly apps: readonly Ranked[];
  /** Of the restrictions that operators marked. `rate` is the share of false positives. */
  readonly reviewed: { readonly falsePositives: number; readonly realAttacks: number; readonly rate: number | null };
}

/** Blocks that the same lines allow. */
export interface Group extends Pick<StoredDecision, "id" | "app" | "tool" | "rule" | "enforced" | "message"> {
  readonly count: number;
  readonly unmarked: number;
  readonly latest: Pick<StoredDecision, "id" | "time">;
  /** Some of their targets. */
  readonly examples: readonly string[];
  readonly allow: AllowLines | null;
}
