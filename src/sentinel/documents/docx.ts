import { type Handler, Parser } from "htmlparser2";
import { type Entry, fromBufferPromise, type ZipFile } from "yauzl";
import { damaged, encrypted, isMereStamp, tooLarge, unsupported } from "./refusals.js";
import type { DocumentLimits, Piece } from "./types.js";

const CONTENT_TYPES = "[content_types].xml";
const MAIN_TYPE = /(?:wordprocessingml|ms-word)\..*\.main\+xml$/;
/** Pictures, fonts and printer settings. */
const TEXTLESS_TYPE = /^image\/|font|printersettings$/;

/** Attributes that hold text, as `element attribute` without prefixes: alt texts, watermarks, form fields, links. */
const TEXT_ATTRIBUTE = new RegExp(
  [
    " (?:descr|title|alt|tooltip|author|instr|displayText)$",
    "^textpath string$",
    "^(?:tblCaption|tblDescription|alias|default|listEntry|helpText|statusText|docVar|lvlText) val$",
  ].join("|"),
);
const CHARACTERS = new Map(Object.entries({ tab: "\t", ptab: "\t", br: "\n", cr: "\n", noBreakHyphen: "-" }));

/** Every XML part is read, whatever its name, so that text has no place to hide. Links are never followed. */
export async function* readDocx(file: Buffer, limits: DocumentLimits): AsyncIterable<Piece> {
  const zip = await fromBufferPromise(file);
  if (zip.entryCount > limits.parts) throw tooLarge(`${limits.parts} parts`);
  const entries: Entry[] = [];
  for await (const entry of zip.eachEntry()) if (entry.uncompressedSize > 0) entries.push(entry);
  if (entries.some((entry) => entry.isEncrypted())) throw encrypted();
  // yauzl fails an entry as soon as it unpacks to more than it declares.
  const checkSize = (parts: readonly Entry[]): void => {
    const bytes = parts.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
    if (bytes > limits.xmlMb * 2 ** 20) throw tooLarge(`${limits.xmlMb} MB of unpacked XML`);
  };

  const index = entries.filter(({ fileName }) => fileName.toLowerCase() === CONTENT_TYPES);
  checkSize(index);
  const types = await contentTypes(zip, index[0]);
  if (![...types.values()].some((type) => MAIN_TYPE.test(type))) {
    throw unsupported(
      "a spreadsheet, a presentation or another zip archive, and no .docx",
      "Export it as PDF, or unpack it.",
    );
  }
  const typeOf = ({ fileName }: Entry): string =>
    types.get(`/${fileName.toLowerCase()}`) ?? types.get(fileName.toLowerCase().split(".").at(-1) ?? "") ?? "";
  const isMain = (entry: Entry): boolean => MAIN_TYPE.test(typeOf(entry));
  const isXml = (entry: Entry): boolean =>
    /\.(?:xml|rels)$/i.test(entry.fileName) || /^(?!image\/).*[+/]xml$/.test(typeOf(entry));
  if (!entries.some(isMain)) throw damaged();
  checkSize(entries.filter(isXml));

  for (const entry of entries.toSorted((a, b) => Number(isMain(b)) - Number(isMain(a)))) {
    const part = entry.fileName;
    if (isXml(entry)) {
      const found = new PartText();
      await parse(zip, entry, found);
      yield { part, text: found.blocks.join("\n\n") };
      if (isMain(entry) && found.hasPictures && isMereStamp(found.opening)) {
        yield { part, reason: "no_text", message: "images or drawings, and no text" };
      }
    } else if (!TEXTLESS_TYPE.test(typeOf(entry))) yield { part, reason: "embedded_file", message: "an embedded file" };
  }
}

/** By a part's path, or by its extension. All in lower case. */
async function contentTypes(zip: ZipFile, entry: Entry | undefined): Promise<Map<string, string>> {
  const types = new Map<string, string>();
  const onopentag: Handler["onopentag"] = (_, { PartName, Extension, ContentType = "" }) =>
    types.set((PartName ?? Extension ?? "").toLowerCase(), ContentType.toLowerCase());
  if (entry) await parse(zip, entry, { onopentag });
  return types;
}

async function parse(zip: ZipFile, entry: Entry, handler: Partial<Handler>): Promise<void> {
  const parser = new Parser(handler, { xmlMode: true });
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of await zip.openReadStreamPromise(entry)) {
    // The format allows UTF-8 and UTF-16, and XML starts with "<" or a byte order mark.
    const [first, second] = chunk;
    const encoding = first === 0xfe || first === 0 ? "utf-16be" : first === 0xff || second === 0 ? "utf-16le" : "utf-8";
    decoder ??= new TextDecoder(encoding, { fatal: true });
    parser.write(decoder.decode(chunk, { stream: true }));
  }
  parser.end();
}

interface Run {
  readonly text: string;
  readonly inserted: boolean;
  readonly deleted: boolean;
  readonly hidden: boolean;
}

/**
 * Programs differ in which runs they give a model, and one run can break up a sentence that the others make. So a
 * paragraph is read with its changes accepted, with them rejected, and as it is shown.
 */
const VIEWS: readonly ((run: Run) => boolean)[] = [
  (run) => !run.deleted,
  (run) => !run.inserted || run.deleted,
  (run) => !run.deleted && !run.hidden,
];

const local = (name: string): string => name.slice(name.indexOf(":") + 1);

/** The text of one XML part, as blocks: its paragraphs, and whatever text stands outside them. */
class PartText implements Partial<Handler> {
  readonly blocks: string[] = [];
  /** The start of what its runs say. */
  opening = "";
  hasPictures = false;
  readonly #seen = new Set<string>();
  /** How many elements of each name are open. */
  readonly #open = new Map<string, number>();
  /** A text box has paragraphs within a paragraph. `asides` wait for its end, so as not to split a sentence. */
  readonly #paragraphs: { runs: Run[]; code: string; asides: string[] }[] = [];
  #characters = "";
  #hidden = false;

  onprocessinginstruction(name: string): void {
    // The format forbids a DTD. Its entities would be text that only other parsers see.
    if (name.toLowerCase() === "!doctype") throw damaged();
  }

  onopentag(tag: string, attributes: Record<string, string>): void {
    const name = local(tag);
    this.#flush();
    this.#open.set(name, (this.#open.get(name) ?? 0) + 1);
    if (name === "p") this.#paragraphs.push({ runs: [], code: "", asides: [] });
    else if (name === "r" || name === "vanish") this.#hidden = name === "vanish";
    else if (name === "drawing" || name === "pict") this.hasPictures = true;
    else if (CHARACTERS.has(name)) this.#addRun(CHARACTERS.get(name) ?? "");
    if (attributes.TargetMode === "External") this.#addAside(attributes.Target ?? "");
    for (const [key, value] of Object.entries(attributes)) {
      if (TEXT_ATTRIBUTE.test(`${name} ${local(key)}`)) this.#addAside(value);
    }
  }

  ontext(text: string): void {
    this.#characters += text;
  }

  onclosetag(tag: string): void {
    const name = local(tag);
    this.#flush();
    this.#open.set(name, (this.#open.get(name) ?? 0) - 1);
    const paragraph = name === "p" && this.#paragraphs.pop();
    if (!paragraph) return;
    const views = VIEWS.map((shows) => paragraph.runs.map((run) => (shows(run) ? run.text : "")).join(""));
    // A text box is written twice, the second time for older programs.
    for (const view of new Set(views)) this.#addBlock(view, this.#within("Fallback"));
    for (const aside of [paragraph.code, ...paragraph.asides]) this.#addBlock(aside, true);
  }

  #flush(): void {
    const text = this.#characters;
    if (text === "") return;
    this.#characters = "";
    const paragraph = this.#paragraphs.at(-1);
    if (paragraph && this.#within("t", "delText")) this.#addRun(text);
    else if (paragraph && this.#within("instrText", "delInstrText")) paragraph.code += text;
    else this.#addAside(text);
  }

  #addRun(text: string): void {
    if (this.opening.length < 1024) this.opening += text.trim();
    const [inserted, deleted] = [this.#within("ins", "moveTo"), this.#within("del", "moveFrom")];
    this.#paragraphs.at(-1)?.runs.push({ text, inserted, deleted, hidden: this.#hidden });
  }

  #addAside(text: string): void {
    // Sizes and positions are written as text too.
    if (/^[\s\d.-]*$/.test(text)) return;
    const paragraph = this.#paragraphs.at(-1);
    if (paragraph) paragraph.asides.push(text);
    else this.#addBlock(text, true);
  }

  #addBlock(written: string, once: boolean): void {
    const text = written.trim();
    if (text === "" || (once && this.#seen.has(text))) return;
    this.#seen.add(text);
    this.blocks.push(text);
  }

  #within(...names: string[]): boolean {
    return names.some((name) => this.#open.get(name));
  }
}
