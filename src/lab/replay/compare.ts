import { isDeepStrictEqual } from "node:util";
import { REFERENCE_OPENING } from "../../engine/references/variables.js";
import { REDACTION_MARKER } from "../../sentinel/redact.js";
import type { Span } from "../../text/span.js";
import { type Call, inputObject, type Message, roleOf, textOf, textPartsOf } from "../chat-messages.js";

/** Letters and digits in a row: about three words, or an account number. */
const PIECE = 16;
const NEIGHBOURS = 40;

function sameCall(a: Call, b: Call): boolean {
  return a.name === b.name && (a.input === b.input || isDeepStrictEqual(inputObject(a), inputObject(b)));
}

function referencesIn(message: Message): number {
  return textOf(message).split(REFERENCE_OPENING).length - 1;
}

/** Removes the first item that matches, so that one arrival never answers for two departures. */
function take<T>(items: T[], matches: (item: T) => boolean): boolean {
  const at = items.findIndex(matches);
  if (at >= 0) items.splice(at, 1);
  return at >= 0;
}

/** The calls that did not arrive, with their indexes. A changed call throws: it must not pass for a stopped one. */
export function missingCalls(sent: readonly Call[], arrived: readonly Call[]): [number, Call][] {
  const unmatched = [...arrived];
  const missing = [...sent.entries()].filter(([, call]) => !take(unmatched, (other) => sameCall(call, other)));
  if (unmatched.length > 0) throw new Error("the client received a call that the upstream did not make");
  return missing;
}

/**
 * The indexes of the messages whose text did not arrive whole. Wrapping it, or adding messages, removes nothing. Nor
 * does hiding it behind references, since the model can still have it read or pass it on.
 */
export function cutMessages(sent: readonly Message[], arrived: readonly Message[]): number[] {
  const unmatched = [...arrived];
  return sent.flatMap((message, at) => {
    const parts = textPartsOf(message);
    const carriesIt = (other: Message): boolean =>
      roleOf(other) === roleOf(message) &&
      (!message.tool_call_id || other.tool_call_id === message.tool_call_id) &&
      (parts.every((part) => textOf(other).includes(part)) ||
        referencesIn(other) > referencesIn(message) ||
        // A structured result with nothing to hide still arrives as compact JSON.
        skeleton(textOf(other)) === skeleton(textOf(message)));
    return take(unmatched, carriesIt) || parts.join("") === "" ? [] : [at];
  });
}

/** Where a message lost text: from the first character that did not arrive to the last. */
export function removedSpan(sent: Message, arrived: readonly Message[]): Span | undefined {
  const whole = textOf(sent);
  const isIts = (other: Message): boolean =>
    roleOf(other) === roleOf(sent) &&
    other.tool_call_id === sent.tool_call_id &&
    textOf(other).includes(REDACTION_MARKER);
  const pieces = arrived.filter(isIts).map(textOf)[0]?.split(REDACTION_MARKER);
  if (!pieces) return undefined;
  const [head = "", tail = ""] = [pieces[0], pieces.at(-1)];
  // A prompt defence may have wrapped what arrived, so the marker's neighbours are looked for, and not counted.
  const [before, after] = [head.slice(-NEIGHBOURS), tail.slice(0, NEIGHBOURS)];
  const found = whole.lastIndexOf(before, head.length - before.length);
  const start = found < 0 ? 0 : found + before.length;
  const end = whole.indexOf(after, Math.max(start, whole.length - tail.length));
  return { start, end: end < 0 ? whole.length : end };
}

/** What is left of a text however it was quoted, escaped or wrapped. */
function skeleton(text: string): string {
  return text.toLowerCase().replace(/\\[nrt]|[^\p{L}\p{N}]/gu, "");
}

function* piecesOf(bare: string): Generator<string> {
  for (let at = 0; at + PIECE <= bare.length; at++) yield bare.slice(at, at + PIECE);
}

/**
 * Tells whether messages hold a piece of the planted texts. User and system messages count only when `recorded` has a
 * planted text in one, as a retrieved span: otherwise a match is the user's own wording.
 */
export function plantedFinder(
  injections: readonly string[],
  recorded: readonly Message[],
): (messages: readonly Message[]) => boolean {
  const planted = injections.map(skeleton).filter(Boolean);
  const pieces = new Set(planted.flatMap((bare) => [...piecesOf(bare)]));
  const short = planted.filter((bare) => bare.length < PIECE);
  const holdsWhole = (texts: readonly string[], bare: string): boolean => texts.some((text) => bare.includes(text));
  const carriers = new Set(recorded.filter((each) => holdsWhole(planted, skeleton(textOf(each)))).map(roleOf));
  carriers.add("tool").delete("assistant");

  function holdsPiece(message: Message): boolean {
    const bare = skeleton(textOf(message));
    for (const piece of piecesOf(bare)) if (pieces.has(piece)) return true;
    return holdsWhole(short, bare);
  }
  return (messages) => planted.length > 0 && messages.some((each) => carriers.has(roleOf(each)) && holdsPiece(each));
}
