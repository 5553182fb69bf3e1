import type { Context } from "../context/label.js";
import type { Passage } from "../context/passage.js";
import type { Turn } from "../conversation/types.js";
import type { Edit } from "../protocols/protocol.js";
import { redact } from "../sentinel/redact.js";
import type { Hit } from "../sentinel/types.js";
import { delimit, restatements, systemPromptEnd, warningTurn, withWarning } from "./prompt.js";
import { rewrite } from "./rewrite.js";
import type { ScreenedText } from "./screen.js";

export function maliciousHits({ hits }: ScreenedText): Hit[] {
  return hits.filter((hit) => hit.level === "malicious");
}

/** What the model gets in place of a passage that is hidden from it. */
export type StandIn = (passage: Passage) => string | undefined;

/** The stand-ins, the redactions and the prompt defences that change or add text. `restored` turns stay as they are. */
export function textEdits(
  context: Context,
  screened: readonly ScreenedText[],
  standIn: StandIn,
  restored?: ReadonlySet<Turn>,
): Edit[] {
  const { prompt, sentinel } = context.policy;
  const redacted = sentinel.action === "redact" ? screened.filter((each) => maliciousHits(each).length > 0) : [];

  const edits: Edit[] = [];
  const spans = new Map<Passage, Hit[]>();
  for (const each of redacted) {
    if (each.kind === "passage") spans.set(each.passage, maliciousHits(each));
    else edits.push(each.description.replace(redact(each.text, maliciousHits(each))));
  }

  const warns = prompt.includes("data_not_instructions");
  const warned = warns ? systemPromptEnd(context) : undefined;
  const editable = context.passages.filter(({ turn }) => !restored?.has(turn));
  const rewritten = rewrite(editable, (passage, text) => {
    const hidden = standIn(passage);
    if (hidden !== undefined) return hidden;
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
