import type { Passage } from "../context/passage.js";
import type { TextPart } from "../conversation/types.js";
import type { Edit } from "../protocols/protocol.js";

/** One edit for each part that changes. A part may hold several passages; they come in text order. */
export function rewrite(passages: readonly Passage[], change: (passage: Passage, text: string) => string): Edit[] {
  const written = new Map<TextPart, { text: string; end: number }>();
  for (const passage of passages) {
    if (passage.turn.remembered) continue;
    const { part, offset } = passage;
    const end = offset + passage.text.length;
    // From the part, since a trusted passage has its notices blanked.
    const before = part.text.slice(offset, end);
    const after = change(passage, before);
    // A result with no text has a part that is nowhere in the request.
    if (after === before || part.path.length === 0) continue;
    const sofar = written.get(part) ?? { text: "", end: 0 };
    written.set(part, { text: sofar.text + part.text.slice(sofar.end, offset) + after, end });
  }
  return Array.from(written, ([part, { text, end }]) => ({
    kind: "replace-text",
    part,
    text: text + part.text.slice(end),
  }));
}
