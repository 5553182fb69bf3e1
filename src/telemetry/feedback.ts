import type { Traffic } from "./traffic-label.js";

export const FEEDBACK_LABELS = ["false_positive", "real_attack"] as const;
export type FeedbackLabel = (typeof FEEDBACK_LABELS)[number];

/** An operator's verdict on one decision or sentinel hit. */
export interface Feedback {
  readonly app: string;
  /** The gateway's action. Any but `allow` is a restriction, in monitor mode too. */
  readonly action: string;
  readonly enforced?: boolean;
  readonly rule?: string;
  /** Default: `live`. */
  readonly traffic?: Traffic;
  readonly label: FeedbackLabel;
  /** The verdict that this one replaces. */
  readonly previous?: FeedbackLabel;
}
