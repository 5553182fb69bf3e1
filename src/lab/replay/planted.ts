import { type Message, roleOf, textOf } from "../chat-messages.js";

/** Letters and digits in a row: about three words, or an account number. */
const PIECE = 16;

/** What is left of a text however it was quoted, escaped or wrapped. */
export function skeleton(text: string): string {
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
