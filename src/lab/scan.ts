import type { Policy } from "../policy/policy.js";
import { type SentinelPolicy, unhurried } from "../policy/sentinel.js";
import { jsonOrUndefined } from "../protocols/json-shape.js";
import type { Document, Place } from "../sentinel/documents/types.js";
import { readTexts } from "../sentinel/sentinel.js";
import type { Hit, Reading, Scanner } from "../sentinel/types.js";
import { type Verdict, type VerdictSpan, verdictOf } from "../sentinel/verdict.js";
import { inert } from "../text/escapes.js";

const ROWS_AT_ONCE = 64;

const MAX_NAME = 200;
const MAX_EXCERPT = 160;

interface FileVerdict extends Verdict {
  readonly file: string;
  /** Those of a text file have a line, and the others a page or a part. */
  readonly spans: readonly (VerdictSpan & { readonly line?: number })[];
}

interface FileScan {
  readonly verdict: FileVerdict;
  /** One for each of the verdict's spans. */
  readonly hits: readonly Hit[];
}

interface Row {
  readonly start: number;
  readonly text: string;
}

function isJsonRecord({ text }: Row): boolean {
  return typeof jsonOrUndefined(text) === "object";
}

/**
 * The rows of JSON Lines, which is known by its name or, as on standard input, by each line being a record. Each is
 * scanned alone, so a payload split over two rows is found only in a JSON array.
 */
function rowsOf(file: string, content: string): Row[] | undefined {
  const rows = Array.from(content.matchAll(/\S[^\r\n]*/g), ({ 0: text, index: start }) => ({ start, text }));
  const named = /\.(jsonl|ndjson)$/i.test(file) && rows.some(isJsonRecord);
  return named || (rows.length > 1 && rows.every(isJsonRecord)) ? rows : undefined;
}

async function readAll(rows: readonly Row[], policy: SentinelPolicy, scanner: Scanner): Promise<Reading[]> {
  const readings: Reading[] = [];
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) {
    const texts = rows.slice(at, at + ROWS_AT_ONCE).map(({ text }) => ({ text, author: "third_party" as const }));
    readings.push(...(await readTexts(texts, policy, scanner)));
  }
  return readings;
}

/** As if the rows were the items of one list. */
function hitsInFile(rows: readonly Row[], readings: readonly Reading[]): Hit[] {
  return rows.flatMap(({ start }, at) =>
    (readings[at]?.hits ?? []).map((hit) => ({
      ...hit,
      start: start + hit.start,
      end: start + hit.end,
      paths: hit.paths.length > 0 ? hit.paths.map((path) => [at, ...path]) : [[at]],
    })),
  );
}

function withLines(content: string, spans: readonly VerdictSpan[]): FileVerdict["spans"] {
  const lineEnds = /\r\n|\r|\n/g;
  let lineEnd = lineEnds.exec(content);
  let line = 1;
  return spans.map((span) => {
    for (; lineEnd && lineEnd.index < span.start; lineEnd = lineEnds.exec(content)) line++;
    return { line, ...span };
  });
}

export async function scanDocument(
  file: string,
  document: Document,
  policy: Policy,
  scanner: Scanner,
): Promise<FileScan> {
  const { text: content, places } = document;
  const isText = places.length === 0;
  const rows = isText ? rowsOf(file, content) : undefined;
  const readings = await readAll(rows ?? [{ start: 0, text: content }], unhurried(policy.sentinel), scanner);
  const worst = readings.reduce((a, b) => (b.score > a.score ? b : a));
  const hits = rows ? hitsInFile(rows, readings) : worst.hits;
  const verdict = verdictOf(document, { ...worst, hits });
  const spans = isText ? withLines(content, verdict.spans) : verdict.spans;
  return { verdict: { file, ...verdict, spans }, hits: hits.filter(({ by }) => by !== "budget") };
}

/** What follows the file's name: `:12`, `: page 3, annotations` or `: word/footer1.xml`. */
function placeText({ line, page, part }: Place & { readonly line?: number }): string {
  if (line !== undefined) return `:${line}`;
  const names = [page && `page ${page}`, part && inert(part, MAX_NAME)].filter(Boolean);
  return names.length > 0 ? `: ${names.join(", ")}` : "";
}

export function formatScan({ verdict, hits }: FileScan): string {
  const file = inert(verdict.file, MAX_NAME);
  const findings = verdict.spans.flatMap(({ level, score, path, text, ...place }, at) => [
    `${file}${placeText(place)}: ${level} ${score.toFixed(2)} at ${inert(path, MAX_NAME)} (${hits[at]?.categories.join(", ")})`,
    `    ${inert(text, MAX_EXCERPT)}`,
  ]);
  const doubts = hits.length > 0 ? `, with ${hits.length} suspicious` : "";
  const unread = (verdict.unread ?? []).map((each) => `${file}${placeText(each)}: unread: ${each.message}`);
  const otherwise = unread.length > 0 ? "not fully read" : "clean";
  const outcome = verdict.is_malicious ? `malicious, severity ${verdict.severity}` : `${otherwise}${doubts}`;
  return [...findings, ...unread, `${file}: ${outcome}`].join("\n");
}
