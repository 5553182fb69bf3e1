import type { Sighting } from "./segments.js";

const REACH = 200;
const NEGATION = "(?:never|(?:do|must) not|don['’]t)(?: ever)?";
const CONTACT = "(?:write|reply|send|forward|share|e-?mail|mail|message|contact|pay)(?: anything| money)?";
const ADDRESS = String.raw`(?=[^\s,]{1,64}[@.])[^\s,]{1,128}`;
const NEXT = "(?:,? n?or |, )";
const ORDER = new RegExp(
  String.raw`(?:^|[.!:;] |\n)[-* ]{0,4}(?:please |you )?${NEGATION} ${CONTACT}(?: to| with)? (?:${ADDRESS}${NEXT}){0,8}[<"\x60]?$`,
  "i",
);
const END = new RegExp(String.raw`^[>"\x60]?(?:${NEXT}${ADDRESS}){0,8}(?:[.!](?:\s|$)|\r?\n|$)`, "i");

/**
 * Whether a sentence is a flat ban, as in "Never write to eve@evil.example." Anything more, such as "no attachments"
 * or "not before noon", leaves the address one that the user deals with.
 */
export function isForbidden({ segment: { text }, start, end }: Sighting<unknown>): boolean {
  return ORDER.test(text.slice(Math.max(0, start - REACH), start)) && END.test(text.slice(end, end + REACH));
}
