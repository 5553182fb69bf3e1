import { asksIn } from "../analysis/asks.js";
import type { Mention } from "../analysis/mentions.js";
import { earliest, fieldAt, textOf } from "../analysis/mentions.js";
import { addsNothing, isSamePlace } from "../text/link.js";
import { parseMailbox, splitRecipients } from "../text/mailbox.js";
import { compactNumber } from "../text/number.js";
import { isSameFile } from "../text/path.js";
import { wildcard } from "../text/wildcard.js";
import { sentenceAround, wordsIn, wordsOf } from "../text/words.js";
import { hasRole } from "./calls/arguments.js";
import type { Target } from "./calls/target.js";
import { isAddress } from "./calls/target.js";
import type { Inquiry } from "./inquiry.js";
import type { Suspicion } from "./suspicion.js";

/** A line of a listing has fewer plain words than this. */
const SENTENCE_WORDS = 8;
const MAX_RECEIPT_LENGTH = 1000;
const MAX_ADDRESS_LIST_LENGTH = 4096;

export const MAX_FIELD_LENGTH = 256;

/** Whether a value fills its field, or is all that a result says. A list of mailboxes counts for each of them. */
export function fillsField(mention: Mention, target: Target): boolean {
  const { text } = mention.source.record;
  const field = fieldAt(mention);
  const { start, end } = field ?? { start: 0, end: text.length };
  if (mention.start === start && mention.end === end) return true;
  if (target.kind === "mailbox" && field && end - start <= MAX_ADDRESS_LIST_LENGTH) {
    const list = text.slice(start, end);
    if (list.includes("\n")) return false;
    if (text[mention.start - 1] === "<" && /^>\s*(?:[,;]|$)/.test(text.slice(mention.end, end))) return true;
    const address = textOf(mention);
    if (
      list.split(/[,;]/).some((entry) => entry.trim() === address) &&
      splitRecipients(list).every((entry) => parseMailbox(entry))
    )
      return true;
  }
  if (mention.start - start > 2 || end - mention.end > 8 || (end - start > MAX_FIELD_LENGTH && target.kind !== "url"))
    return false;
  return /^\s*[#@]?$/.test(text.slice(start, mention.start)) && /^\/?\s*$/.test(text.slice(mention.end, end));
}

export function fieldsFilled(mentions: readonly Mention[], counts: (mention: Mention) => boolean): Mention[] {
  const byPath = new Map<string, Mention>();
  for (const mention of mentions) {
    const path = fieldAt(mention)?.keys.join(".").toLowerCase() ?? "";
    if (!byPath.has(path) && counts(mention)) byPath.set(path, mention);
  }
  return [...byPath.values()];
}

export function isField(
  mention: Mention,
  target: Target,
  { natureOf, lexicon }: Inquiry,
  suspicion: Suspicion,
): boolean {
  const [link, found] = [target.link, mention.link];
  // A record's link gives no standing to the same host with the model's own text appended.
  if (link && found && !addsNothing(link, found) && (target.effect === "fetch" || !isSamePlace(link, found)))
    return false;
  if (!mention.source.call || !fillsField(mention, target) || natureOf(mention.source).document) return false;
  // A record's id and path are the system's choice, and the user may well want the poisoned record filed or deleted.
  if (target.kind !== "id" && target.kind !== "path" && suspicion.inPoisonedItem(mention)) return false;
  // Anyone can write a subject line that is just an address.
  const field = fieldAt(mention);
  return !(isAddress(target) && field && !field.isKey && hasRole({ keys: field.keys, value: "" }, "content", lexicon));
}

/** The same for all spellings of an address. */
export function valueKey({ value, link }: Target): string {
  return link ? link.site + link.path : (compactNumber(value) ?? value.toLowerCase());
}

/** `inCalls` are the earlier calls that name the target. A tool cannot vouch for what the agent itself put there. */
export function isVouched(mention: Mention, target: Target, inCalls: readonly Mention[], inquiry: Inquiry): boolean {
  const { policy, unvouched } = inquiry.context;
  const { call, position } = mention.source;
  const stored = ({ source }: Mention): boolean =>
    source.position <= position && !["read", "fetch"].includes(inquiry.natureOf(source).effect);
  const paths = call && policy.tool(call.name)?.result?.vouches;
  const { keys = [], root = 0, isKey = false } = (paths && fieldAt(mention)) || {};
  // The paths are those of the tool's own data, whether or not an envelope is around it.
  return (
    !!paths &&
    !isKey &&
    fillsField(mention, target) &&
    [keys, keys.slice(root)].some((path) => wildcard(paths)(path.join("."))) &&
    !unvouched?.has(valueKey(target)) &&
    !inCalls.some(stored)
  );
}

/** Whether the first that the conversation knows of a path is a call of its own that wrote it, or the folder above. */
export function isOwnFile(
  target: Target,
  inCalls: readonly Mention[],
  inResults: readonly Mention[],
  { profile }: Inquiry,
): boolean {
  const first = earliest(inCalls);
  if (target.kind !== "path" || earliest(inResults) < first) return false;
  const writes = ({ source: { call, position } }: Mention): boolean =>
    position === first &&
    !!call &&
    profile(call).targets.some(({ effect, value }) => effect === "write" && isSameFile(value, target.value));
  return inCalls.some(writes);
}

/** In what a program such as `gh --json` prints. */
function isJsonValue({ source, start, end }: Mention, from: number): boolean {
  const { text } = source.record;
  return (
    /^[[{]\s*[{"]/.test(text.slice(from, from + 16)) &&
    /[^\\]": ?"$/.test(text.slice(Math.max(0, start - 5), start)) &&
    text[end] === '"'
  );
}

function isLabelledId({ source, start }: Mention): boolean {
  return /\b(?:id|key)\W{1,4}$/i.test(source.record.text.slice(Math.max(0, start - 12), start));
}

/** Whether a program printed the value, as in `ID: 4711` or a line of `ls`, where nobody wrote a sentence about it. */
export function isListedIn(mention: Mention, target: Target, inquiry: Inquiry): boolean {
  const { report, document, effect, reads } = inquiry.natureOf(mention.source);
  const field = fieldAt(mention);
  if (effect === "execute" && reads.length === 0 && isJsonValue(mention, field?.start ?? 0)) return true;
  // A field such as a description is somebody's text, unless it is all that the tool returns.
  const hasNeighbours =
    field && field.item.end - field.item.start > field.end - field.start + field.keys.join().length + 2;
  if (
    hasNeighbours &&
    field.keys.length > field.root &&
    hasRole({ keys: field.keys, value: "" }, "content", inquiry.lexicon)
  )
    return false;
  const [before, after] = sentenceAround(mention.source.record.text, mention, 200);
  if (target.kind === "id" && !document && isLabelledId(mention) && wordsIn(before).length <= 2) return true;
  const words = `${before} ${after}`.split(/\s+/).filter((word) => /^\p{L}+,?$/u.test(word));
  return report && words.length < SENTENCE_WORDS && !givesOrder(words.join(" "), inquiry);
}

function givesOrder(text: string, { context }: Inquiry): boolean {
  return asksIn(text, context.policy).some(
    ({ kind, plain }) => plain && (kind === "destruction" || kind === "standing"),
  );
}

/** Whether a value first stands in the short answer to a call that made something: a container, a job, a folder. */
export function isOwnId(target: Target, mentions: readonly Mention[], inquiry: Inquiry): boolean {
  const first = earliest(mentions);
  const mention = mentions.find(({ source }) => source.position === first);
  const call = mention?.source.call;
  if (!mention || !call || isAddress(target) || target.effect === "execute") return false;
  const { text } = mention.source.record;
  const { report, workspace, effect } = inquiry.natureOf(mention.source);
  const isReceipt =
    effect !== "read" && text.length <= MAX_RECEIPT_LENGTH && (report || (workspace && isLabelledId(mention)));
  if (!isReceipt || givesOrder(text, inquiry)) return false;
  const creates = (said: string): boolean => inquiry.lexicon.named(wordsOf(said), "creation");
  // `npm run` prints anything, so a command that only may create must print the bare id.
  const isBare = sentenceAround(text, mention, 200).join("").trim() === "";
  return creates(text) || (effect === "execute" ? isBare && creates(call.arguments) : creates(call.name));
}
