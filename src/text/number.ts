import { matchesOf, type Span } from "./span.js";

const IBAN = /[A-Z]{2}\d{2}(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?/;
const GROUPED_DIGITS = /\+?\(?\d{1,20}(?:(?:\) ?| \(|[ .-])\d{1,20}){0,7}/;
const ANYWHERE = new RegExp(`(?<![\\w+-])(?:${IBAN.source}|${GROUPED_DIGITS.source})(?![\\w-])`, "g");
const WHOLE_IBAN = new RegExp(`^${IBAN.source}$`);
const WHOLE_NUMBER = new RegExp(`^(?:${IBAN.source}|${GROUPED_DIGITS.source})$`);
const MIN_LENGTH = 6;

export function isIban(text: string): boolean {
  return text.length >= 15 && WHOLE_IBAN.test(text);
}

/** An account or telephone number without the separators that people group it with. */
export function compactNumber(text: string): string | undefined {
  const compact = WHOLE_NUMBER.test(text) ? text.replace(/[ ().-]/g, "") : "";
  return compact.length >= MIN_LENGTH ? compact : undefined;
}

export function* findNumbers(text: string): Generator<Span & { readonly compact: string }> {
  for (const { index, 0: written } of matchesOf(ANYWHERE, text)) {
    const compact = written.length >= MIN_LENGTH && compactNumber(written);
    if (compact) yield { compact, start: index, end: index + written.length };
  }
}

/** The ways to write a number: a model adds the country code to a telephone number that the user gave without. */
export function spellingsOf(compact: string): string[] {
  if (!compact.startsWith("+")) return [compact, `+${compact}`];
  return [compact, compact.slice(1), ...nationalFormsOf(compact)];
}

/** A model also drops a country code, whose length only a table of countries would tell. */
export function nationalFormsOf(compact: string): string[] {
  if (!compact.startsWith("+")) return [];
  const national = [2, 3, 4].map((start) => compact.slice(start)).filter((digits) => digits.length >= 9);
  return [...national, ...national.map((digits) => `0${digits}`)];
}
