import { GatewayError } from "../errors.js";
import { perObject } from "../lazy.js";
import type { Conversation, ToolCall } from "./conversation.js";

/** Parsed, the three bytes of `{},` take about a hundred, so a limit on bytes bounds neither memory nor time. */
export interface ValueLimits {
  /** Objects, arrays, strings, booleans and nulls. Keys do not count. */
  readonly values: number;
  /** Counted apart, since they are cheap, and token arrays and logprobs hold many. */
  readonly numbers: number;
}

export const DOCUMENT_LIMITS: ValueLimits = { values: 1_000_000, numbers: 2_000_000 };
/** For a request that is only routed, such as the token arrays of `/embeddings`. */
export const PASS_THROUGH_LIMITS: ValueLimits = { ...DOCUMENT_LIMITS, numbers: 10_000_000 };
/** For all that is held of one stream, where each token brings an envelope. */
export const STREAM_LIMITS: ValueLimits = { ...DOCUMENT_LIMITS, values: 3_000_000 };

/** The longest that a list at the top of an inspected request may be. */
export interface ListLimit {
  readonly noun: "messages" | "tools";
  readonly max: number;
}

const MESSAGES: ListLimit = { noun: "messages", max: 50_000 };
const TOOLS: ListLimit = { noun: "tools", max: 5000 };

export const REQUEST_LISTS: ReadonlyMap<string, ListLimit> = new Map([
  ["messages", MESSAGES],
  ["input", MESSAGES],
  ["tools", TOOLS],
  ["functions", TOOLS],
]);

/** The gate parses JSON within this many layers of strings, and refuses a call that has more. */
const ARGUMENT_LAYERS = 9;

const BACKSLASH = 0x5c;
const BAD_ESCAPE = 10;

/** Counts the values of texts without parsing them, and throws `too_many_values` once their sum is past a limit. */
export class ValueCounter {
  readonly #counts = { values: 0, numbers: 0 };

  constructor(
    private readonly subject: string,
    private readonly limits = DOCUMENT_LIMITS,
  ) {}

  /** Takes any text. `layers` is how many layers of strings that hold JSON are counted too. */
  add(text: string, layers = 0): void {
    let startsValue = true;
    let mayBeKey = false;
    for (let at = 0; at < text.length; at++) {
      const char = text.charAt(at);
      if (char <= " ") continue;
      if (char === '"') {
        const close = closingQuote(text, at);
        if (layers > 0) this.#addString(text.slice(at + 1, close), layers);
        at = close;
      }
      if (char === ":" && mayBeKey) this.#counts.values--;
      else if (startsValue && char !== "]" && char !== "}") this.#count(startsNumber(char) ? "numbers" : "values");
      mayBeKey = startsValue && char === '"';
      startsValue = char === "," || char === ":" || char === "[" || char === "{";
    }
  }

  addCounted(other: ValueCounter): void {
    this.#count("values", other.#counts.values);
    this.#count("numbers", other.#counts.numbers);
  }

  #addString(spelling: string, layers: number): void {
    if (!/^\s*[[{\\]/.test(spelling)) return;
    let text: string;
    try {
      text = unquote(spelling);
    } catch {
      // No parser gets past a bad escape. An error is slow to make, so a text may not have many.
      this.#count("values", BAD_ESCAPE);
      return;
    }
    if (opensJson(text)) this.add(text, layers - 1);
  }

  #count(kind: keyof ValueLimits, weight = 1): void {
    this.#counts[kind] += weight;
    if (this.#counts[kind] <= this.limits[kind]) return;
    throw new GatewayError(
      "too_many_values",
      `${this.subject} is past the limit of ${this.limits[kind]} JSON ${kind}.`,
    );
  }
}

function startsNumber(char: string): boolean {
  return char === "-" || (char >= "0" && char <= "9");
}

function opensJson(text: string): boolean {
  return /^\s*[[{]/.test(text);
}

export function listTooLong({ noun, max }: ListLimit): GatewayError {
  return new GatewayError(`too_many_${noun}`, `The request is past the limit of ${max} ${noun}. Send fewer.`);
}

const ARGUMENTS = "The text of the tool calls' arguments";

const countOf = perObject(({ format, arguments: text }: ToolCall): ValueCounter => {
  const counter = new ValueCounter(ARGUMENTS);
  if (format !== "text" || opensJson(text)) counter.add(text, ARGUMENT_LAYERS);
  return counter;
});

/** Runs before anything parses the arguments of `calls`. */
export function checkArguments(calls: readonly ToolCall[]): void {
  // No character counts for more than a bad escape's, so most calls need no count.
  if (calls.reduce((sum, call) => sum + call.arguments.length, 0) * BAD_ESCAPE <= DOCUMENT_LIMITS.values) return;
  const counter = new ValueCounter(ARGUMENTS);
  for (const call of calls) counter.addCounted(countOf(call));
}

/** Checks what only reading shows: tools within namespaces or input items, and the arguments of earlier calls. */
export function checkConversation(conversation: Conversation): Conversation {
  if (conversation.tools.length > TOOLS.max) throw listTooLong(TOOLS);
  const calls: ToolCall[] = [];
  for (const turn of conversation.turns) if (turn.role === "assistant") for (const call of turn.calls) calls.push(call);
  checkArguments(calls);
  return conversation;
}

/** Where the string that opens at `open` closes, or the text's length if it never does. */
export function closingQuote(text: string, open: number): number {
  for (let at = text.indexOf('"', open + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** The string that `spelling` stands for between quotes. Throws a `SyntaxError` on a bad escape. */
export function unquote(spelling: string): string {
  return spelling.includes("\\") ? String(JSON.parse(`"${spelling}"`)) : spelling;
}
