import { readDocument, readUntitled } from "./document.js";
import { openEnvelopes, openTextBlocks } from "./envelope.js";
import { listFields } from "./fields.js";
import { Budget } from "./tree.js";
import type { Structure } from "./types.js";

export { replaceValue, toData } from "./fields.js";
export type { Field, Structure } from "./types.js";

interface Options {
  /** Of the text. No limit by default. */
  readonly length?: number;
  /** Keys, values, lists and maps, over all layers. 500,000 by default. */
  readonly values?: number;
  /** Looks for no title and no envelope. For a call's arguments, where a string is what the tool will get. */
  readonly bare?: boolean;
}

/** The sentinel, the gate's record and a redaction read a new text one after another. */
const RECENT: { readonly text: string; readonly limit: number; readonly structure?: Structure }[] = [];
/** Of all together. */
const [MAX_RECENT, MAX_RECENT_LENGTH] = [64, 512 * 1024];
let recentLength = 0;

/**
 * The fields of a tool result that is structured as a whole, also inside envelopes. Free text gives `undefined`, and
 * so does a result past the limits or deeper than 64 levels. A string that would pass them stays one field.
 *
 * @example
 * parseStructure('{"status": 200, "body": "[7]"}').fields.at(-1); // { path: ["body", 0], root: 1, value: "7", … }
 */
export function parseStructure(text: string, { length, values, bare }: Options = {}): Structure | undefined {
  if (length !== undefined && text.length > length) return undefined;
  const budget = new Budget(values);
  if (bare || text.length > MAX_RECENT_LENGTH) return parse(text, budget, bare);
  const known = RECENT.find((each) => each.text === text && each.limit <= budget.limit);
  if (known) return known.structure;
  const structure = parse(text, budget);
  if (budget.exhausted) return structure;
  RECENT.push({ text, limit: budget.limit, structure });
  recentLength += text.length;
  while (RECENT.length > MAX_RECENT || recentLength > MAX_RECENT_LENGTH)
    recentLength -= RECENT.shift()?.text.length ?? 0;
  return structure;
}

function parse(text: string, budget: Budget, bare = false): Structure | undefined {
  const found = bare ? readUntitled(text, budget) : readDocument(text, budget);
  if (!found) return undefined;
  const data = bare ? found : openTextBlocks(found, budget);
  const document = bare ? found : openEnvelopes(data, budget);
  const fields = listFields(document);
  return fields && { format: found.format, fields, document, data };
}
