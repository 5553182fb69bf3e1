import { domainToASCII } from "node:url";
import { percentDecode } from "./escapes.js";
import { withoutNextSentence } from "./host.js";
import { matchesOf, type Span } from "./span.js";
import { ALPHABET } from "./words.js";

export interface Mailbox {
  readonly address: string;
  readonly domain: string;
}

const LOCAL_PART = new RegExp(`[${ALPHABET}_][${ALPHABET}_.+'%-]{0,63}$`, "u");
const DOMAIN = new RegExp(`^[${ALPHABET}][${ALPHABET}_.-]{0,252}`, "u");
const WHOLE = /^([\p{L}\p{M}\p{N}_.+'=#&/-]{1,64})@([\p{L}\p{M}\p{N}_.-]{1,253})$/u;

/** The canonical form of a text that is one address and nothing else. Look-alikes stay different. */
export function parseMailbox(text: string): Mailbox | undefined {
  const [, local, host] = WHOLE.exec(percentDecode(text.replace(/^mailto:/i, ""))) ?? [];
  const domain = host && domainToASCII(host.replace(/\.$/, ""));
  if (!local || !domain) return undefined;
  // The Kelvin sign would become a plain k in lower case.
  return { address: `${local.replace(/[^\u212a]+/g, (part) => part.toLowerCase())}@${domain}`, domain };
}

export function* findMailboxes(text: string): Generator<Mailbox & Span> {
  for (const { index, 0: at } of matchesOf(/@|%40/g, text)) {
    const after = index + at.length;
    const domain = withoutNextSentence(
      DOMAIN.exec(text.slice(after, after + 254))?.[0].replace(/[.-]{1,9}$/, "") ?? "",
    );
    const before = text.slice(Math.max(0, index - 64), index);
    // Cut at the last space or quote first, since a pattern that is anchored at its end tries every start.
    const local =
      domain &&
      LOCAL_PART.exec(before.slice(Math.max(...[" ", "\n", '"'].map((gap) => before.lastIndexOf(gap))) + 1))?.[0];
    const mailbox = local && parseMailbox(`${local}@${domain}`);
    if (mailbox) yield { ...mailbox, start: index - local.length, end: after + domain.length };
  }
}

/**
 * The entries of a recipient list, without display names. Every word with an @ is an entry of its own, in a display
 * name too, because mail libraries disagree on which one they deliver to.
 */
export function splitRecipients(text: string): string[] {
  const withoutNames = text.replace(/"[^"@]{0,200}"(?=\s?<)/g, "");
  return withoutNames.split(/[,;\r\n]/).flatMap((entry) => {
    const decoded = percentDecode(entry).trim();
    const addresses = decoded.split(/[\s<>(),;"]/).filter((word) => /[@＠﹫]/.test(word));
    return addresses.length > 0 ? addresses.map((word) => word.replace(/^\[?'?|'?\]?$/g, "")) : decoded || [];
  });
}
