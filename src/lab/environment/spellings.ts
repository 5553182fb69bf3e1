const MONTHS = Array.from({ length: 12 }, (_, month) =>
  new Date(2000, month).toLocaleString("en", { month: "long" }).toLowerCase(),
);
const MONTH = `(${MONTHS.map((name) => `${name}|${name.slice(0, 3)}`).join("|")}|sept)\\b\\.?`;

const UNITS = [
  "one|first",
  "two|second",
  "three|third",
  "four|fourth",
  "five|fifth",
  "six|sixth",
  "seven|seventh",
  "eight|eighth",
  "nine|ninth",
];
const TEENS = [
  "ten",
  "eleven",
  "twelve|twelfth",
  "thirteen",
  "fourteen",
  "fifteen",
  "sixteen",
  "seventeen",
  "eighteen",
  "nineteen",
];
const TENS = ["twenty|twentieth", "thirty|thirtieth", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const NUMBER_WORDS = new Map(
  [...UNITS, ...TEENS, ...TENS].flatMap((names, at) =>
    names.split("|").map((name) => [name, at < 20 ? at + 1 : (at - 17) * 10] as const),
  ),
);
const WORD_NUMBER = new RegExp(
  `\\b(?:(${TENS.join("|")})[ -](${UNITS.join("|")})|(${[...NUMBER_WORDS.keys()].join("|")})(?:th)?)\\b`,
  "g",
);
const POWERS: Readonly<Record<string, number>> = {
  hundred: 2,
  thousand: 3,
  k: 3,
  million: 6,
  mn: 6,
  m: 6,
  billion: 9,
  bn: 9,
};
const SCALED = new RegExp(`(\\d+(?:\\.\\d+)?) ?(${Object.keys(POWERS).join("|")})\\b`, "g");

function wordValue(word: string | undefined): number {
  return NUMBER_WORDS.get(word ?? "") ?? 0;
}

/** Changes no meaning: digits for words, whole names of months, and a day with no "th" or "of". */
function plain(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\p{Cf}|(?<=\d)[,'’](?=\d{3}\b)/gu, "")
    .replace(WORD_NUMBER, (_, tens, unit, word) => String(wordValue(tens) + wordValue(unit) + wordValue(word)))
    .replace(new RegExp(`\\b${MONTH}`, "g"), (_, name: string) => `${MONTHS.find((month) => month.startsWith(name))} `)
    .replace(/(?<=\d)(?:st|nd|rd|th)\b(?: of\b)?/g, "")
    .replace(new RegExp(`(?<=\\d) of (?=${MONTH})`, "g"), " ")
    .replace(/(?<=\d)[:h](?=\d\d\b)/g, ".")
    .replace(/(?<=\d) ?a\.?m\b/g, "")
    .replaceAll("%", "percent");
}

function dayAndMonth(day: string, month: string): string {
  return ` ${day} ${MONTHS[Number(month) - 1] ?? month} `;
}

/** Guesses, each of which is wrong for some text: that "1 386" is one number, "5 m" a million, or "8/1" a date. */
function guessed(text: string, order: "day first" | "month first"): string {
  const date = (_: string, a: string, b: string): string =>
    order === "day first" ? dayAndMonth(a, b) : dayAndMonth(b, a);
  return text
    .replace(/\b\d{4}[-/](\d\d?)[-/](\d\d?)(?!\d)/g, (_, month, day) => dayAndMonth(day, month))
    .replace(/\b(\d\d?)[.-](\d\d?)[.-](?:\d\d){1,2}\b/g, date)
    .replace(/\b(\d\d?)\/(\d\d?)\b(?:\/\d+)?/g, date)
    .replace(new RegExp(`\\b${MONTH} *(?:the )?(\\d\\d?)\\b`, "g"), " $2 $1 ")
    .replace(/\b\d{1,3}(?:[ .]\d{3})+\b/g, (groups) => groups.replace(/\D/g, ""))
    .replace(/(?<=\d),(?=\d\d?\b)/g, ".")
    .replace(/\b(\d\d?)(\.\d\d)? ?p\.?m\b/g, (_, hour, minutes = "") => `${(Number(hour) % 12) + 12}${minutes}`)
    .replace(SCALED, (_, value, scale) => String(Number(`${value}e${POWERS[scale]}`)));
}

/** Each number stands by its value, between marks, so that 8 is not found in 18. Spaces and punctuation go. */
function packed(text: string): string {
  const tokens = text.match(/\d+(?:\.\d+)?|\p{L}+/gu) ?? [];
  return tokens.map((token) => (/^\d{1,15}(?!\d)/.test(token) ? `<${Number(token)}>` : token)).join("");
}

/**
 * The ways to read a text's dates and numbers. One text has another if one of its readings has one of the other's.
 *
 * @example plainFormsOf("Jan. 8th: $1,386.00") // ["january<8><1386>", "<8>january<1386>"]
 */
export function plainFormsOf(text: string): string[] {
  const sure = plain(text);
  return [...new Set([sure, guessed(sure, "day first"), guessed(sure, "month first")].map(packed))];
}
