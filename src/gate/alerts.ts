import type { Passage } from "../context/passage.js";
import type { Span } from "../conversation/types.js";
import type { Hit } from "../sentinel/types.js";

/** Every passage that was scanned, with its hits in text order. */
export type HitsByPassage = ReadonlyMap<Passage, readonly Hit[]>;

/** What the sentinel tells the gate. It can only tighten it. */
export interface Alerts {
  readonly hits: HitsByPassage;
  /** A model found something, in a passage or in a tool's description. */
  readonly flagged: boolean;
  /** The model saw the marker in place of malicious hits. */
  readonly redacts: boolean;
  /** The hits once the strong model has read these spans too, or nothing if it could not. */
  focus(spans: ReadonlyMap<Passage, readonly Span[]>): Promise<HitsByPassage | undefined>;
}

export const NO_ALERTS: Alerts = { hits: new Map(), flagged: false, redacts: false, focus: async () => undefined };
