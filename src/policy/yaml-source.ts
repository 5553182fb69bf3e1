import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import { messageOf } from "../errors.js";
import { formatPath } from "../protocols/json-shape.js";
import type { JsonPath } from "../text/structure/types.js";
import type { Problem } from "./problem.js";

type YamlSource =
  | { readonly kind: "broken"; readonly errors: readonly string[] }
  | {
      readonly kind: "parsed";
      readonly value: unknown;
      /** One line a problem, in the file's order, each led by its place. */
      report(problems: readonly Problem[]): string[];
    };

interface Located {
  readonly offset: number;
  readonly message: string;
}

const QUOTE_IT = "Check the indentation, and put quotes around a value that has a colon or starts with a symbol.";

export function parseYaml(file: string, saved: string): YamlSource {
  // YAML counts a lone CR as a line break, but the library does not.
  const text = saved.replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  // The library's own check of keys is quadratic.
  const documents = parseAllDocuments(text, { lineCounter, prettyErrors: false, uniqueKeys: false, merge: true });
  const [document = parseDocument(""), ...others] = documents.filter(hasContent);
  const lines = (found: readonly Located[]): string[] =>
    found
      .toSorted((a, b) => a.offset - b.offset)
      .map(({ offset, message }) => {
        const { line, col } = lineCounter.linePos(offset);
        return `${file}:${line}:${col} ${message}`;
      });
  const broken = (found: readonly Located[]): YamlSource => ({ kind: "broken", errors: lines(found) });

  if (text.includes("\0")) return broken([{ offset: 0, message: "is not UTF-8 text. Save it as UTF-8." }]);
  // A parser that has lost its way reports the same slip many times over.
  const slips = documents.flatMap(({ errors }) => errors).slice(0, 1);
  const errors = [...slips.map((error) => syntaxError(error, text)), ...documents.flatMap(misreadings)];
  if (errors.length > 0) return broken(errors);
  const conflicts = others.flatMap(({ contents }) => addTo(document.contents, contents, contents));
  if (conflicts.length > 0) return broken(conflicts);

  const place = ({ path, message }: Problem): Located => ({
    offset: offsetOf(document, path),
    message: path.length > 0 ? `${formatPath(path)}: ${message}` : message,
  });
  try {
    return { kind: "parsed", value: document.toJS(), report: (problems) => lines(problems.map(place)) };
  } catch (error) {
    return broken([{ offset: 0, message: `${messageOf(error)}. Write the values out in place of aliases.` }]);
  }
}

function hasContent({ contents }: Document): boolean {
  return contents !== null && !isEmpty(contents);
}

function isEmpty(node: unknown): boolean {
  return isScalar(node) && node.value === null;
}

/** What follows a `---` adds to the lists and maps before it, so that lines can be pasted at the end of any file. */
function addTo(earlier: unknown, later: unknown, place: unknown): Located[] {
  if (isCollection(earlier) && earlier.anchor) {
    const message = `this adds to &${earlier.anchor}, and so to every place that repeats it. Put it before the ---, or write the values out in place of the anchor.`;
    return [{ offset: startOf(place) ?? 0, message }];
  }
  if (isSeq(earlier) && isSeq(later)) {
    const known = new Set(earlier.items.map((item) => JSON.stringify(item)));
    for (const item of later.items) if (!known.has(JSON.stringify(item))) earlier.items.push(item);
    return [];
  }
  if (!isMap(earlier) || !isMap(later)) {
    if (isScalar(earlier) && isScalar(later) && earlier.value === later.value) return [];
    const message =
      "this differs from what the file says before the ---, where only lists and maps can be added to. Keep one.";
    return [{ offset: startOf(place) ?? 0, message }];
  }
  const pairs = new Map(earlier.items.map((pair) => [String(pair.key), pair]));
  return later.items.flatMap((pair) => {
    const same = pairs.get(String(pair.key));
    // One text may stand for a list of one.
    if (isSeq(pair.value) && isScalar(same?.value) && !isEmpty(same.value)) pair.value.items.unshift(same.value);
    else if (same && !isEmpty(same.value)) return addTo(same.value, pair.value, pair.key);
    if (same) same.value = pair.value;
    else earlier.items.push(pair);
    return [];
  });
}

function syntaxError({ code, message, pos: [offset, end] }: YAMLError, text: string): Located {
  if (text.slice(offset, end).includes("\u00a0")) {
    return { offset, message: "has a no-break space, as text copied from a web page does. Type a plain space." };
  }
  if (code === "TAB_AS_INDENT") return { offset, message: "YAML does not allow tabs as indentation. Use spaces." };
  if (code === "BAD_DQ_ESCAPE") return { offset, message: `${message}. Use single quotes around a backslash.` };
  return { offset, message: `invalid YAML: ${message}. ${QUOTE_IT}` };
}

/** Text that YAML reads as something other than what its writer meant. */
function misreadings(document: Document): Located[] {
  const found: Located[] = [];
  const anchors = new Map<string, unknown>();
  const add = (node: unknown, message: string) => found.push({ offset: startOf(node) ?? 0, message });

  visit(document, {
    Alias(_key, node, ancestors) {
      const anchored = anchors.get(node.source);
      if (!anchored) add(node, `YAML reads a leading * as an alias. Put the value in quotes: "*${node.source}".`);
      if (ancestors.some((ancestor) => ancestor === anchored)) add(node, "this alias contains itself. Remove it.");
    },
    Node(_key, node) {
      if (node.anchor) anchors.set(node.anchor, node);
      // `when: ! call.declared` would lose its negation without a word.
      if (node.tag?.startsWith("!")) add(node, "YAML reads a leading ! as a tag. Put the whole value in quotes.");
      if (!isMap(node)) return;
      const seen = new Set<string>();
      for (const { key } of node.items) {
        if (seen.has(String(key))) add(key, `duplicate key ${JSON.stringify(String(key))}. Merge the two into one.`);
        seen.add(String(key));
      }
    },
  });
  return found;
}

function startOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}

/** Where the path's last key or item starts, or the nearest one above it that the file has. */
function offsetOf(document: Document, path: JsonPath): number {
  let node: unknown = document.contents;
  let offset = startOf(node) ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    offset = startOf(pair?.key ?? node) ?? offset;
  }
  return offset;
}
