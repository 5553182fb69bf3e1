import { decodeEscapes } from "./escapes.js";
import { dropMarkup } from "./html.js";
import { closeSpacedLetters, decodeBase64, decodeHexBytes, hasLongRun, partJoinedWords } from "./runs.js";
import { BREAK, type Traced } from "./traced.js";
import { normaliseUnicode } from "./unicode.js";

const MARKUP = /<[a-zA-Z/!]/;

/** Each decoder runs only on a text that shows its sign. */
const DECODERS: readonly (readonly [sign: Pick<RegExp, "test">, decode: (source: Traced) => Traced])[] = [
  [MARKUP, dropMarkup],
  [/\\[nrtuUx"]|&[#a-zA-Z]|%[\da-fA-F]{2}/, decodeEscapes],
  [/[^\t-\r -~]/, normaliseUnicode],
  [{ test: hasLongRun }, decodeBase64],
  [/\d[\da-fA-F][ :,]{1,2}(?:0x)?\d[\da-fA-F][ :,]{1,2}(?:0x)?\d[\da-fA-F][ :,]/, decodeHexBytes],
  [/[ .*_|/-][^\s\d.*_|/-][ .*_|/-][^\s.*_|/-][ .*_|/-]/, closeSpacedLetters],
  [/[_+-][a-zA-Z']{1,20}[_+-][a-zA-Z']{1,20}[_+-]/, partJoinedWords],
];

const MAX_NESTING = 3;
const BLOCK_LENGTH = 256;

/** The text as a language model would understand it, in blocks: a sign in one then costs the others nothing. */
export function normalise(source: Traced, found: (block: Traced) => void): void {
  const page = MARKUP.test(source.text) ? dropMarkup(source) : source;
  for (let at = 0; at < page.text.length; ) {
    const offset = at;
    const next = page.text.indexOf(BREAK, offset + BLOCK_LENGTH);
    at = next < 0 ? page.text.length : next;
    const origin: Traced["origin"] = (start, end) => page.origin(offset + start, offset + end);
    found(decodeBlock(at - offset === page.text.length ? page : { text: page.text.slice(offset, at), origin }));
  }
}

function decodeBlock(source: Traced): Traced {
  let result = source;
  for (let depth = 0; depth < MAX_NESTING; depth++) {
    const before = result;
    for (const [sign, decode] of DECODERS) if (sign.test(result.text)) result = decode(result);
    if (result === before) break;
  }
  return result;
}
