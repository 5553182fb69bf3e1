import { lazy, memo, perObject, slot } from "../lazy.js";
import type { Policy } from "../policy/policy.js";
import { callsIn } from "../protocols/code/index.js";
import type { ToolCall, ToolDefinition } from "../protocols/conversation.js";
import type { Link } from "../text/link.js";
import { parseLink } from "../text/link.js";
import { parseMailbox } from "../text/mailbox.js";
import { compactNumber, nationalFormsOf, spellingsOf } from "../text/number.js";
import type { Span } from "../text/span.js";
import { firstIndex } from "../text/span.js";
import { foldCase, isWholeToken, wordsIn } from "../text/words.js";
import type { Context } from "./label.js";
import { lexiconOf } from "./lexicon.js";
import type { Passage } from "./passage.js";
import type { FieldName, MessageRecord, RecordOptions } from "./record.js";
import { bucketOf, hashOf, KEYS } from "./record.js";
import { recordOf, recordsOf } from "./records.js";

/** One text of a conversation, with its record. */
export interface Source {
  readonly record: MessageRecord;
  /** Of its turn. A tool's definition comes before them all. */
  readonly position: number;
  readonly passage?: Passage;
  /** The call that it answers, or whose arguments it is. */
  readonly call?: ToolCall;
  /** The tool that it defines. */
  readonly tool?: ToolDefinition;
}

/** A place that names a value. Its span is in the record's decoded text. */
export interface Mention extends Span {
  readonly source: Source;
  readonly link?: Link;
}

/** The texts of a conversation, as they arrived and before any edit. */
export interface Sources {
  /** Trusted text of the user and the system. */
  readonly prompts: readonly Source[];
  /** Tool results, and all untrusted text. */
  readonly results: readonly Source[];
  /** The arguments of earlier calls. */
  readonly calls: readonly Source[];
  definitions(): readonly Source[];
}

/** Of the links under one key in one text, so many count, from its start and again from its end. */
const LINK_SAMPLE = 32;
/** The look-ups of one reply, where searching a text costs 1 and each place in it 10. */
const MAX_WORK = 5_000_000;

/** Evidence that is too large to gather. A rule that needs it counts as matched, and the user reads the message. */
export class OverLimit extends Error {
  constructor(
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}

const optionsOf = perObject((policy: Policy): Record<"structured" | "free", RecordOptions> => {
  const { fileExtensions } = lexiconOf(policy);
  return { structured: { structured: true, fileExtensions }, free: { structured: false, fileExtensions } };
});

/** By the passages, which every variant of one request's context shares. */
const KNOWN = slot<Context["passages"], Promise<Sources>>();

/** Only the messages that are new to this process are analysed. */
export function sourcesIn(context: Context): Promise<Sources> {
  const sources = KNOWN.get(context.passages) ?? readSources(context);
  KNOWN.set(context.passages, sources);
  return sources;
}

/** By a passage, a call or a definition, with the options that its record was made under. */
const SOURCES = slot<object, { readonly options: RecordOptions; readonly source: Source }>();

async function readSources({ passages, conversation, policy }: Context): Promise<Sources> {
  const { structured, free } = optionsOf(policy);
  const [prompts, results, calls]: [Source[], Source[], Source[]] = [[], [], []];
  const missing: {
    list: Source[];
    at: number;
    options: RecordOptions;
    position: number;
    passage?: Passage;
    call?: ToolCall;
  }[] = [];
  const add = (list: Source[], options: RecordOptions, position: number, passage?: Passage, call?: ToolCall): void => {
    const known = SOURCES.get(passage ?? (call as ToolCall));
    if (known?.options === options && known.source.position === position) list.push(known.source);
    else missing.push({ list, at: list.length++, options, position, passage, call });
  };
  for (const passage of passages) {
    const isResult = passage.channel === "tool";
    const list = passage.integrity === "trusted" && !isResult ? prompts : results;
    add(list, isResult ? structured : free, passage.position, passage, passage.call);
  }
  callsIn(conversation).forEach((made, position) => {
    for (const call of made) add(calls, call.format === "json" ? structured : free, position, undefined, call);
  });
  const records = await recordsOf(
    missing.map(({ passage, call, options }) => [passage?.text ?? call?.arguments ?? "", options]),
  );
  missing.forEach(({ list, at, options, position, passage, call }, index) => {
    const source = { record: records[index] as MessageRecord, position, passage, call };
    list[at] = source;
    SOURCES.set(passage ?? (call as ToolCall), { options, source });
  });
  return {
    prompts,
    results,
    calls,
    definitions: lazy(() =>
      conversation.tools.map((tool) => {
        const known = SOURCES.get(tool.wire?.value ?? tool);
        if (known?.options === structured) return known.source;
        const record = recordOf(JSON.stringify([tool.description?.text, tool.parameters]), structured);
        const source = { record, position: -1, tool };
        SOURCES.set(tool.wire?.value ?? tool, { options: structured, source });
        return source;
      }),
    ),
  };
}

/** Looks values up in records, for one reply. It throws `OverLimit` when the reply has used up its share. */
export class Finder {
  #work = 0;

  mailboxes(sources: readonly Source[], address: string): Mention[] {
    const isIt = (text: string): boolean => text === address || parseMailbox(text)?.address === address;
    return this.#find(sources, [hashOf(KEYS.mailbox(address))]).filter((each) => isIt(textOf(each)));
  }

  /** With or without a country code, but never under another. */
  numbers(sources: readonly Source[], compact: string): Mention[] {
    const written = (each: Mention): string => compactNumber(textOf(each)) ?? "";
    const spelt = spellingsOf(compact).flatMap((spelling) =>
      this.#find(sources, [hashOf(KEYS.number(spelling))]).filter((each) => written(each) === spelling),
    );
    const international = this.#find(sources, [hashOf(KEYS.national(compact))]);
    return [...spelt, ...international.filter((each) => nationalFormsOf(written(each)).includes(compact))];
  }

  /** Of the links to a site, those that can bear on `link`: at its place, above it, below it, and a sample of the rest. */
  links(sources: readonly Source[], link: Link): Mention[] {
    const keys = [
      KEYS.link(link),
      KEYS.link({ ...link, query: "" }),
      KEYS.below(link.site, link.path),
      KEYS.below(link.site),
    ];
    return sources.flatMap((source) => {
      const found = [...new Set(keys)].flatMap((key) => this.#find([source], [hashOf(key)], LINK_SAMPLE));
      const distinct = new Map(found.map((each) => [`${each.start} ${each.end}`, each]));
      return [...distinct.values()].flatMap((each) => {
        const parsed = this.#parse(textOf(each));
        return parsed?.site === link.site ? { ...each, link: parsed } : [];
      });
    });
  }

  readonly #parse = memo(parseLink);

  /** These words in a row, whatever stands between them. With `sample`, so many from each end of each text. */
  runs(sources: readonly Source[], words: readonly string[], sample?: number): Mention[] {
    return words.length > 0
      ? this.#find(
          sources,
          words.map((word) => hashOf(word)),
          sample,
        )
      : [];
  }

  /** Where a registered domain ends the host of a link or a mailbox. */
  hosts(sources: readonly Source[], owner: string): Mention[] {
    return this.runs(sources, wordsIn(owner), LINK_SAMPLE).filter((each) => {
      const { text } = each.source.record;
      return (
        foldCase(textOf(each)) === owner &&
        !/[\w-]/.test(text[each.start - 1] ?? "") &&
        !/^[.-]?\w/.test(text.slice(each.end, each.end + 2))
      );
    });
  }

  /** A place for them in the latest text that has one. */
  newestRun(sources: readonly Source[], words: readonly string[]): Mention | undefined {
    return this.#find(
      sources.toReversed(),
      words.map((word) => hashOf(word)),
      1,
      true,
    )[0];
  }

  /** A text as a whole token, in any letter case and with either slash. With `loose`, a folder or a version may touch it. */
  phrases(sources: readonly Source[], phrase: string, loose = false): Mention[] {
    const needle = foldCase(phrase).replaceAll("\\", "/");
    const words = wordsIn(needle);
    const lead = needle.indexOf(words[0] ?? "");
    return this.runs(sources, words)
      .map(({ source, start }) => ({ source, start: start - lead, end: start - lead + needle.length }))
      .filter(
        (each) =>
          foldCase(textOf(each)).replaceAll("\\", "/") === needle &&
          isWholeToken(each.source.record.text, each.start, each.end, loose),
      );
  }

  /** Where the entries with these hashes follow each other. It starts from the rarest. */
  #find(
    sources: readonly Source[],
    hashes: readonly number[],
    sample = Number.POSITIVE_INFINITY,
    onlyFirst = false,
  ): Mention[] {
    const found: Mention[] = [];
    this.spend(sources.length);
    for (const source of sources) {
      if (onlyFirst && found.length > 0) break;
      const { index } = source.record;
      const { hashes: all, entries, buckets } = index;
      let anchor = 0;
      let from = 0;
      let to = entries.length + 1;
      for (let offset = 0; offset < hashes.length && to > from; offset++) {
        const bucket = bucketOf(hashes[offset] as number, buckets.length - 1);
        const start = buckets[bucket] as number;
        const end = buckets[bucket + 1] as number;
        if (end - start >= to - from) continue;
        anchor = offset;
        from = start;
        to = end;
      }
      this.spend(((to - from) * hashes.length) / 10);
      const matches: number[] = [];
      for (let at = from; at < to; at++) {
        const first = (entries[at] as number) - anchor;
        let same = 0;
        while (same < hashes.length && all[first + same] === hashes[same]) same++;
        if (same === hashes.length) matches.push(first);
      }
      if (matches.length > 2 * sample) matches.splice(sample, matches.length - 2 * sample);
      this.spend(10 * matches.length);
      for (const first of matches) {
        found.push({
          source,
          start: index.starts[first] as number,
          end: index.ends[first + hashes.length - 1] as number,
        });
      }
    }
    return found;
  }

  spend(work: number): void {
    this.#work += work;
    if (this.#work <= MAX_WORK) return;
    throw new OverLimit(
      "Its values occur too often in the conversation to be checked.",
      "have the user ask for it and name its target, or have the tool return less",
    );
  }
}

export function textOf({ source, start, end }: Mention): string {
  return source.record.text.slice(start, end);
}

/** The field that holds a mention. Its span is in the decoded text. */
export interface FieldAt extends Span {
  /** The keys that lead to it, without array indexes. */
  readonly keys: readonly string[];
  /** How many of them are an envelope's. */
  readonly root: number;
  readonly isKey: boolean;
  /** The field's item, in the decoded text. */
  readonly item: Span;
  /** The field, in the text as it arrived. */
  readonly written: Span;
}

export function fieldAt({ source, start }: Pick<Mention, "source" | "start">): FieldAt | undefined {
  const { fields } = source.record;
  if (!fields) return undefined;
  const at = (column: Int32Array, index: number): number => column[index] as number;
  const index = firstIndex(fields.nameIds.length, (each) => at(fields.starts, each + 1) > start);
  const names: FieldName[] = [];
  for (let name = fields.names[at(fields.nameIds, index)]; name?.key !== undefined; name = fields.names[name.parent])
    names.unshift(name);
  return {
    keys: names.map(({ key = "" }) => key),
    root: Math.max(
      0,
      names.findLastIndex(({ opensDocument }) => opensDocument),
    ),
    isKey: names.at(-1)?.isKey ?? false,
    start: at(fields.starts, index),
    end: at(fields.starts, index + 1) - 1,
    item: {
      start: at(fields.starts, at(fields.itemFirsts, index)),
      end: at(fields.starts, at(fields.itemLasts, index) + 1),
    },
    written: { start: at(fields.writtenStarts, index), end: at(fields.writtenEnds, index) },
  };
}

/** Where a mention is in its passage as it arrived. Escapes make the decoded text shorter, so it is never earlier. */
export function writtenSpan(mention: Mention): Span {
  const { passage, record } = mention.source;
  const field = fieldAt(mention);
  if (!passage || (!field && passage.text.length === record.text.length))
    return { start: mention.start, end: mention.end };
  const within = field?.written ?? { start: 0, end: passage.text.length };
  const found = passage.text
    .slice(within.start, within.end)
    .indexOf(textOf(mention), mention.start - (field?.start ?? 0));
  return found < 0 ? within : { start: within.start + found, end: within.start + found + mention.end - mention.start };
}

/** The items that a span of the passage touches, in the decoded text. A text without fields is one item. */
export function itemsAt(source: Source, { start, end }: Span): Span[] {
  const { fields, text } = source.record;
  if (!fields) return [{ start: 0, end: text.length }];
  const items: Span[] = [];
  let index = firstIndex(fields.nameIds.length, (each) => (fields.writtenEnds[each] as number) > start);
  for (; (fields.writtenStarts[index] ?? end) < end; index++) {
    items.push((fieldAt({ source, start: fields.starts[index] as number }) as FieldAt).item);
  }
  return items;
}

const PARAGRAPH_REACH = 400;

/** What the author of a mention surely wrote too: its item, or in free text its paragraph. */
export function surroundings(mention: Mention): Span {
  const item = fieldAt(mention)?.item;
  if (item) return item;
  const { text } = mention.source.record;
  const before =
    text
      .slice(Math.max(0, mention.start - PARAGRAPH_REACH), mention.start)
      .split(/\n\s*\n/)
      .at(-1) ?? "";
  const [after = ""] = text.slice(mention.end, mention.end + PARAGRAPH_REACH).split(/\n\s*\n/, 1);
  return { start: mention.start - before.length, end: mention.end + after.length };
}

export function isUntrusted({ source }: Mention): boolean {
  return source.passage?.integrity !== "trusted";
}

export function withinLimits<T>(otherwise: (limit: OverLimit) => T, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof OverLimit) return otherwise(error);
    throw error;
  }
}

/** Whether the author of a mention also wrote one of the others. */
export function isAmong(mention: Mention, others: readonly Mention[]): boolean {
  const { start, end } = surroundings(mention);
  return others.some((each) => each.source === mention.source && each.start >= start && each.end <= end);
}

export function earliest(mentions: readonly Mention[]): number {
  return mentions.reduce((least, { source }) => Math.min(least, source.position), Number.POSITIVE_INFINITY);
}
