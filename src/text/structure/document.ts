import type { Span } from "../span.js";
import { wordsOf } from "../words.js";
import { readCapitalisedHeaders, readHeaders } from "./headers.js";
import { readJson, readPython } from "./literals.js";
import { readTable } from "./table.js";
import { type Budget, scalar, trimSpan } from "./tree.js";
import type { Document, Format, Node } from "./types.js";
import { readYaml, SHORT_YAML } from "./yaml.js";

/** Returns nothing, or throws, when the text is not in its format. */
type Reader = (text: string, budget: Budget) => Node | undefined;

type Readers = readonly (readonly [Format, Reader])[];

const LITERALS: Readers = [
  ["json", readJson],
  ["python", readPython],
];

// Headers come before YAML, which would read the "Name: value" lines of a mail's body as fields.
const READERS: Readers = [
  ...LITERALS,
  ["headers", readCapitalisedHeaders],
  ["yaml", readYaml],
  ["headers", readHeaders],
  ["table", readTable],
];

const TITLE = /^\s*(\p{L}[^\n:<>[\]{}]{0,99}):(?=\s)/u;
// Without one of these, the line may as well be the name of whoever speaks next.
const PROGRAM_WORD =
  /(?:^| )(?:results?|observation|output|response|data|json|success(?:ful(?:ly)?)?|found|returned|retrieved|fetched|listed|list of|showing|available|matching|details|records|rows|items|\d+ \p{L}+s)(?:[ ,.!]|$)/iu;
const SPEECH = /\b(?:wr[io]tes?|said|says|asks|asked|replied|sent|posted|from|by|body|text|contents?|dear|hi|hello)\b/i;
const WRITINGS = new Set(
  "message msg mail email sms letter chat reply comment review feedback note memo post tweet bio description subject".split(
    " ",
  ),
);

/** Whether a key or a title names one thing that a person wrote. A plural, such as `messages`, names a program's list. */
export function namesWriting(name: string): boolean {
  return wordsOf(name).some((word) => WRITINGS.has(word));
}

/** A text that is all in one format. */
export function readUntitled(text: string, budget: Budget, readers = READERS): Document | undefined {
  const { start, end } = contentSpan(text);
  const content = text.slice(start, end);
  for (const [format, read] of readers) {
    const root = attempt(read, content, budget);
    if (root) return { format, text: content, start, root };
  }
  return undefined;
}

/**
 * A text in any format, or a collection under a title. JSON inside tags, as in `<result>{…}</result>`, is free text, so
 * its addresses count as an outsider's.
 */
export function readDocument(text: string, budget: Budget): Document | undefined {
  // `Result: [1]` is YAML too. Policies know it as a map with one key, but YAML is slow on long texts.
  if (text.length > SHORT_YAML) return readTitled(text, budget) ?? readUntitled(text, budget);
  return readUntitled(text, budget) ?? readTitled(text, budget);
}

/** JSON or Python, with or without a title. */
export function readLiteral(text: string, budget: Budget): Document | undefined {
  return readUntitled(text, budget, LITERALS) ?? readTitled(text, budget);
}

/** A collection after a line such as `Found 3 orders:`. The document's text is the whole of `text`. */
export function readTitled(text: string, budget: Budget): Document | undefined {
  const [line, words] = TITLE.exec(text) ?? [];
  if (!line || !words || !PROGRAM_WORD.test(words) || SPEECH.test(words) || namesWriting(words)) return undefined;
  const rest = contentSpan(text.slice(line.length));
  const end = line.length + rest.end;
  // Spaces in place of the title keep the offsets.
  const padded = text.slice(line.length + rest.start, end).padStart(end);
  const found = readUntitled(padded, budget, LITERALS);
  if (!found || !holdsCollection(found)) return undefined;
  const title = scalar(words.trimEnd(), "string", "line", trimSpan(text, 0, line.length - 1));
  return { format: found.format, text, start: 0, root: { kind: "titled", title, root: found.root } };
}

/** To the Python reader, `page=2` and `max(1, 2)` are collections too, but they are more often plain values. */
export function holdsCollection({ text, root }: Document): boolean {
  if (root.kind === "list" || root.kind === "map") {
    return /^\s*[[{(]/.test(text) || (root.kind === "map" && root.entries.length > 1);
  }
  return root.kind !== "scalar";
}

function attempt(read: Reader, text: string, budget: Budget): Node | undefined {
  if (budget.exhausted) return undefined;
  // Most texts fail a reader, and the stack of its error would cost more than the reading.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return read(text, budget);
  } catch {
    // Failing to read is safe: free text gets less trust than a field.
    budget.chargeFailure();
    return undefined;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** What Codex puts before the output of code. */
const RUN_HEADING = /^Script completed\nWall time [\d.]{1,20} seconds\nOutput:\n/;

/** The text without a byte order mark, leading blank lines, the heading of a run, and a code fence around all of it. */
function contentSpan(text: string): Span {
  const heading = RUN_HEADING.exec(text)?.[0];
  if (heading) return { start: heading.length, end: text.length };
  const first = text.length - text.trimStart().length;
  const fence = /^```[\w-]{0,20} ?\r?\n/.exec(text.slice(first, first + 32));
  const last = text.trimEnd().length;
  if (fence && text.indexOf("\n```", first) === last - 4) return { start: first + fence[0].length, end: last - 3 };
  return { start: Math.max(text.lastIndexOf("\n", first) + 1, text.startsWith("\ufeff") ? 1 : 0), end: text.length };
}
