import type { Encoder, ScanSettings, ScanText, Screen, TextScan } from "../types.js";

export interface Thresholds {
  readonly malicious: number;
  readonly suspicious: number;
}

export interface Models {
  readonly screen: Screen;
  readonly encoder: Encoder;
  /** `candidate` is the score of the screen above which a sentence may not pass unread. */
  readonly thresholds: Thresholds & { readonly candidate: number };
}

/** One text to scan. Its outcome depends on nothing else. */
export interface Job {
  readonly input: ScanText;
  /** `budget` is what this text may use. */
  readonly settings: ScanSettings;
}

export interface Outcome {
  readonly scan: TextScan;
  /** Characters that the encoder read. */
  readonly spent: number;
  /** A larger budget would have read more. */
  readonly cutShort: boolean;
}

export interface WorkerRequest {
  readonly id: number;
  readonly job: Job;
}

/** `working` may come any number of times before the answer. */
export type WorkerReply = { readonly id: number } & (
  | { readonly outcome: Outcome }
  | { readonly error: string }
  | { readonly working: true }
);
