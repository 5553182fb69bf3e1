import type { Context } from "../context/label.js";
import type { Passage } from "../context/passage.js";
import type { Turn } from "../conversation/types.js";
import type { Edit } from "../protocols/protocol.js";
import { redact } from "../sentinel/redact.js";
import type { Hit } from "../sentinel/types.js";
import { DATA_NOT_INSTRUCTIONS, delimit, restatements, systemPromptEnd } from "./prompt.js";
import { rewrite } from "./rewrite.js";
import type { ScreenedPassage, ScreenedText } from "./screen.js";

export function maliciousHits({ hits }: ScreenedText): Hit[] {
  return hits.filter((hit) => hit.level === "malicious");
}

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
  const redacted = sentinel.action === "redact" ? screened.filter((each) => maliciousHits(each).length > 0) : [];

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
