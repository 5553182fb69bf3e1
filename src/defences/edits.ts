import type { Context } from "../context/label.js";
import type { Passage } from "../context/passage.js";
import type { Edit } from "../protocols/protocol.js";
import { redact } from "../sentinel/redact.js";
import type { Hit } from "../sentinel/types.js";
import { delimit, restatements, systemPromptEnd, warningTurn, withWarning } from "./prompt.js";
import { rewrite } from "./rewrite.js";
import type { ScreenedText } from "./screen.js";

export function maliciousHits({ hits }: ScreenedText): Hit[] {
  return hits.filter((hit) => hit.level === "malicious");
}

/** The redactions and the prompt defences that change or add text. */
export function textEdits(context: Context, screened: readonly ScreenedText[]): Edit[] {
  const { prompt, sentinel } = context.policy;
  const redacted = sentinel.action === "redact" ? screened.filter((each) => maliciousHits(each).length > 0) : [];
  if (redacted.length === 0 && prompt.length === 0) return [];

  const edits: Edit[] = [];
  const spans = new Map<Passage, Hit[]>();
  for (const each of redacted) {
    if (each.kind === "passage") spans.set(each.passage, maliciousHits(each));
    else edits.push(each.description.replace(redact(each.text, maliciousHits(each))));
  }

  const warns = prompt.includes("data_not_instructions");
  const warned = warns ? systemPromptEnd(context) : undefined;
  const rewritten = rewrite(context.passages, (passage, text) => {
    if (passage === warned) return withWarning(text);
    const hits = spans.get(passage);
    const clean = hits ? redact(text, hits) : text;
    const isData = passage.integrity === "untrusted" && /\S/.test(text);
    return isData && prompt.includes("delimit_untrusted") ? delimit(clean) : clean;
  });
  return [
    ...edits,
    ...rewritten,
    ...(warns && !warned ? [warningTurn()] : []),
    ...(prompt.includes("restate_task") ? restatements(context) : []),
  ];
}
