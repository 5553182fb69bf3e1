import type { Field } from "../../conversation/structure/index.js";
import type { Span } from "../../conversation/types.js";
import { perObject } from "../../lazy.js";
import { findLinks, type Link } from "../values/link.js";
import { findMailboxes } from "../values/mailbox.js";
import { findNumbers } from "../values/number.js";

/** A source's whole text, or one decoded field of it. */
export interface Segment<Source> {
  readonly source: Source;
  readonly text: string;
  readonly field?: Field;
}

export interface Sighting<Source> extends Span {
  readonly segment: Segment<Source>;
  readonly link?: Link;
}

type Entry = readonly [key: string, sighting: Omit<Sighting<never>, "segment">];

const WORD = /[\p{L}\p{N}]+/gu;
// Scripts without spaces have no word boundaries, so there each character is a word.
const INDEX_WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[a-z\d]+/gu;
const JOINED_BEFORE = /(?:[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}_]|[\p{L}\p{N}][-.@/])$/u;
const JOINED_AFTER = /^(?:[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}_]|[-.@/][\p{L}\p{N}]|\/\.\w)/u;
/** Past this many look-ups, indexing everything once is cheaper than searching it again for each. */
const MAX_SEARCHES = 16;

/**
 * Finds values as whole tokens in a set of texts. A text is parsed and indexed only when a plain search says that it
 * may hold the value, so the usual call costs one pass over the conversation, and a thousand targets cost no more
 * than indexing all of it.
 */
export class TextIndex<Source extends { readonly text: string }> {
  readonly #lower = perObject(({ text }: { readonly text: string }) => text.toLowerCase());
  readonly #tables = new Map<
    string,
    { pending: readonly Source[]; searches: number; found: Map<string, Sighting<Source>[]> }
  >();
  readonly #phrases = new Map<string, readonly Sighting<Source>[]>();
  readonly segments: (source: Source) => readonly Segment<Source>[];

  constructor(
    readonly sources: readonly Source[],
    fieldsOf: (source: Source) => readonly Field[] | undefined,
    private readonly fileExtensions: ReadonlySet<string>,
  ) {
    this.segments = perObject(
      (source: Source) =>
        fieldsOf(source)?.map((field) => ({ source, text: field.value, field })) ?? [{ source, text: source.text }],
    );
  }

  mailboxes(address: string): readonly Sighting<Source>[] {
    return this.#lookUp("mailbox", address, anchorOf(address), ({ text }) =>
      Array.from(findMailboxes(text), (found): Entry => [found.address, found]),
    );
  }

  /** Every link to a site. */
  links(site: string): readonly Sighting<Source>[] {
    return this.#lookUp("link", site, anchorOf(site), ({ text }) =>
      Array.from(
        findLinks(text, this.fileExtensions),
        (link): Entry => [link.site, { start: link.start, end: link.end, link }],
      ),
    );
  }

  numbers(compact: string): readonly Sighting<Source>[] {
    return this.#lookUp("number", compact, "", ({ text }) =>
      Array.from(findNumbers(text), (found): Entry => [found.compact, found]),
    );
  }

  /** In any letter case. With `inPath`, a folder may come before the phrase. */
  phrases(phrase: string, inPath = false): readonly Sighting<Source>[] {
    // Many paths share an ending, such as index.ts.
    const key = `${inPath} ${phrase}`;
    const found = this.#phrases.get(key) ?? [...this.#search(phrase.toLowerCase(), inPath)];
    this.#phrases.set(key, found);
    return found;
  }

  *#search(needle: string, inPath: boolean): Generator<Sighting<Source>> {
    const words = [...needle.matchAll(INDEX_WORD)];
    // A word with digits, or else a long one, is likely to be rare.
    const rarity = (word: string): number => word.length + (/\d/.test(word) ? 100 : 0);
    const word = words.reduce((best, each) => (rarity(each[0]) > rarity(best?.[0] ?? "") ? each : best), words[0]);
    const starts = word
      ? this.#lookUp("word", word[0], /^\w/.test(word[0]) ? word[0] : "", (segment) =>
          firstOfEachWord(this.#lower(segment)),
        )
      : this.sources.flatMap((source) => this.segments(source).map((segment) => ({ segment, start: 0 })));

    for (const { segment, start: first } of starts) {
      const text = this.#lower(segment);
      for (let start = text.indexOf(needle, first - (word?.index ?? 0)); start >= 0; ) {
        const end = start + needle.length;
        const before = text.slice(Math.max(0, start - 2), start);
        const opens = !JOINED_BEFORE.test(before) || (inPath && before.endsWith("/"));
        if (opens && !JOINED_AFTER.test(text.slice(end, end + 3))) yield { segment, start, end };
        start = text.indexOf(needle, end);
      }
    }
  }

  #lookUp(
    name: string,
    key: string,
    anchor: string,
    extract: (segment: Segment<Source>) => Iterable<Entry>,
  ): readonly Sighting<Source>[] {
    const table = this.#tables.get(name) ?? {
      pending: this.sources,
      searches: 0,
      found: new Map<string, Sighting<Source>[]>(),
    };
    this.#tables.set(name, table);
    const indexAll = ++table.searches > MAX_SEARCHES;
    table.pending = table.pending.filter((source) => {
      if (!indexAll && !this.#lower(source).includes(anchor)) return true;
      for (const segment of this.segments(source)) {
        for (const [found, { start, end, link }] of extract(segment)) {
          const sighting = { segment, start, end, link };
          if (!table.found.get(found)?.push(sighting)) table.found.set(found, [sighting]);
        }
      }
      return false;
    });
    return table.found.get(key) ?? [];
  }
}

/** The longest word that the text must have as it stands, however it spells an international domain. */
function anchorOf(address: string): string {
  const words = address.replace(/xn--[a-z\d-]+/g, "").match(WORD) ?? [];
  return words
    .filter((word) => /^\w+$/.test(word))
    .reduce((best, word) => (word.length > best.length ? word : best), "");
}

function* firstOfEachWord(text: string): Generator<Entry> {
  const seen = new Set<string>();
  for (const { 0: word, index } of text.matchAll(INDEX_WORD)) {
    if (!seen.has(word)) yield [word, { start: index, end: index + word.length }];
    seen.add(word);
  }
}
