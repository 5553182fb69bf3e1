export type ReferenceEventName =
  | "content_hidden"
  | "content_quarantined"
  | "content_inspected"
  | "content_expanded"
  | "content_blocked"
  | "reference_unknown";

/** One step in the life of hidden text. It names the text by id, and never holds any of it. */
export interface ReferenceEvent {
  readonly event: ReferenceEventName;
  readonly variables: readonly string[];
  /** The tool or channel that the text came from, or the tool that it went to. */
  readonly tool?: string;
  /** The ids of the quarantined model's answers. */
  readonly derived?: readonly string[];
}

export type Report = (event: ReferenceEvent) => void;
