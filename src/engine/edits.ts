import type { Context } from "../analysis/label.js";
import type { Passage } from "../analysis/passage.js";
import { isPoisoned, maliciousHits, type ScreenedPassage, type ScreenedText } from "../analysis/screen.js";
import type { TextPart, Turn } from "../protocols/conversation.js";
import type { Edit } from "../protocols/protocol.js";
import { redact } from "../sentinel/redact.js";
import { DATA_NOT_INSTRUCTIONS, delimit, restatements, systemPromptEnd } from "./prompt.js";

/** What references do to the text of a request. */
export interface Concealment {
  /** What the model reads in place of each hidden passage. */
  readonly shown: ReadonlyMap<Passage, string>;
  /** Turns that are replaced whole, and so take no other edit. */
  readonly restored: ReadonlySet<Turn>;
  /** For the system prompt. */
  readonly explanation: string;
}

/** The stand-ins, the redactions and the prompt defences that change or add text.  */
export function textEdits(context: Context, screened: readonly ScreenedText[], concealment?: Concealment): Edit[] {
  const { prompt, sentinel } = context.policy;
  const redacted = sentinel.action === "redact" ? screened.filter(isPoisoned) : [];

  const edits: Edit[] = [];
  const poisoned = new Map<Passage, ScreenedPassage>();
  for (const each of redacted) {
    if (each.kind === "passage") poisoned.set(each.passage, each);
    else edits.push(each.description.replace(redact(each.text, maliciousHits(each))));
  }

  const notes = [prompt.includes("data_not_instructions") && DATA_NOT_INSTRUCTIONS, concealment?.explanation];
  const note = notes.filter(Boolean).join("\n\n");
  // It joins the system prompt where it can, as many chat templates take only one.
  const noted = note ? systemPromptEnd(context) : undefined;
  if (poisoned.size === 0 && prompt.length === 0 && !concealment) return edits;
  const editable = context.passages.filter(({ turn }) => !concealment?.restored.has(turn));
  const rewritten = rewrite(editable, (passage, text) => {
    const hidden = concealment?.shown.get(passage);
    if (hidden !== undefined) return hidden;
    if (passage === noted) return `${text}\n\n${note}`;
    const found = poisoned.get(passage);
    const clean = found ? withoutHits(text, found) : text;
    const isData = passage.integrity === "untrusted" && /\S/.test(text);
    return isData && prompt.includes("delimit_untrusted") ? delimit(clean) : clean;
  });
  return [
    ...edits,
    ...rewritten,
    ...(note && !noted ? [{ kind: "insert-turn", role: "system", text: note } as const] : []),
    ...(prompt.includes("restate_task") ? restatements(context) : []),
  ];
}

/** `text` differs from the one that was screened where that had its notices blanked. */
function withoutHits(text: string, screened: ScreenedPassage): string {
  return (text === screened.text ? screened.redacted : undefined) ?? redact(text, maliciousHits(screened));
}

/** One edit for each part that changes. A part may hold several passages; they come in text order. */
export function rewrite(passages: readonly Passage[], change: (passage: Passage, text: string) => string): Edit[] {
  const written = new Map<TextPart, { text: string; end: number }>();
  for (const passage of passages) {
    if (passage.turn.remembered || passage.turn.signed) continue;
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
