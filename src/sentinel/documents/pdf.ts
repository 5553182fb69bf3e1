import { isUtf8 } from "node:buffer";
import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { damaged, encrypted, isMereStamp, tooLarge } from "./refusals.js";
import type { DocumentLimits, Piece, Place } from "./types.js";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Page = Awaited<ReturnType<Pdf["getPage"]>>;
type TextItems = Awaited<ReturnType<Page["getTextContent"]>>["items"];

// Node 20 lacks this, and PDF.js needs it to list what a page draws.
Object(ArrayBuffer.prototype).transferToFixedLength ??= function (this: ArrayBuffer, length: number): ArrayBuffer {
  return this.slice(0, length);
};

const { OPS } = await getResolvedPDFJS();
const IMAGES = new Set(
  Object.entries(OPS).flatMap(([name, code]) => (/^paint.*Image|^shadingFill/.test(name) ? code : [])),
);

// PDF.js goes on past what it cannot read, and says so only in a warning. Tests hold these to its wording.
const SKIPPED_IMAGE = /Image exceeded maximum allowed size/;
const LOST_TEXT =
  /Invalid stream|Filter .* is not supported|Unknown command|Unterminated|Font .* is not available|loadFont - |ignoring (?:errors during|XObject|sub-stream|annotation data)|_parsedAnnotations|invalid \/Pages tree|Skipping invalid first page/;

/** The keys under which PDF.js gives the text of annotations, form fields, bookmarks and tagged content. */
const TEXT_KEY =
  /^(?:str|fieldName|fieldValue|defaultFieldValue|alternativeText|displayValue|exportValue|value|defaultValue|unsafeUrl|title|alt)$/;
const FILE_ANNOTATION = /^(?:FileAttachment|RichMedia|Screen|Movie|Sound|3D)$/;
/** A step between lines that is larger than this many font sizes starts a paragraph. */
const PARAGRAPH_GAP = 1.6;
/** The most numbers that PDF.js takes for the path of one. */
const RECTANGLE = 16;
/** Leaves out encoded streams, which the sentinel would take for obfuscation. */
const WORDS = /\p{L}{3}[,.:]? \p{L}{2}|\p{Lo}{3}/u;

/** Only for a process of its own, since it takes over `console.warn`. PDF.js runs no script and is given no URL. */
export async function* readPdf(file: Buffer, limits: DocumentLimits): AsyncIterable<Piece> {
  // What is left of a download that broke off may well open, with empty pages.
  if (file.lastIndexOf("%%EOF") < file.lastIndexOf("endobj")) throw damaged();
  const met = { image: false, loss: false };
  console.warn = (warning: string): void => {
    met.image ||= SKIPPED_IMAGE.test(warning);
    met.loss ||= LOST_TEXT.test(warning);
  };
  function* losses(place: Place): Iterable<Piece> {
    if (met.loss) yield { ...place, reason: "undecodable", message: "damaged, or in a font that gives no text" };
    met.image = met.loss = false;
  }

  // A file that is valid text too may be given to a model as that, with its comments.
  const prose = isUtf8(file)
    ? file
        .toString()
        .split("\n")
        .filter((line) => WORDS.test(line))
    : [];
  const data = new Uint8Array(file.buffer, file.byteOffset, file.length);
  // It gets none of Adobe's character maps, so Chinese, Japanese or Korean text that relies on one is `undecodable`.
  const pdf = await getDocumentProxy(data, { maxImageSize: 0, disableFontFace: true }).catch((error: Error) => {
    throw error.name === "PasswordException" ? encrypted() : error;
  });
  if (pdf.numPages > limits.pages) throw tooLarge(`${limits.pages} pages`);
  yield* losses({ part: "structure" });

  // These follow the last page, so that a sentence can run on from one page to the next.
  const asides: Piece[] = [];
  const seen = new Set<string>();
  const setAside = (place: Place, texts: readonly string[]): void => {
    const fresh = texts.filter((text) => text.trim() && !seen.has(squeezed(text)) && seen.add(squeezed(text)));
    asides.push({ ...place, text: fresh.join("\n\n").trim() });
  };

  for (let page = 1; page <= pdf.numPages; page++) {
    const source = await pdf.getPage(page);
    const text = layOut((await source.getTextContent()).items);
    const { own, appearances, paints, pictures } = await drawingOf(source);
    const annotations = await source.getAnnotations({ intent: "any" });
    // A word that was hyphenated at the end of a line would cut its sentence in two.
    yield { page, text: text.replace(/(?<=\p{Ll})-\n(?=\p{Ll})/gu, "") };
    // PDF.js leaves out text beyond the page's edge, and invisible characters. Other programs do not.
    if (squeezed(own).length > squeezed(text).length) setAside({ page }, [own]);
    setAside({ page, part: "annotations" }, [...textsIn(annotations), ...appearances]);
    setAside({ page, part: "alt text" }, textsIn(await source.getStructTree()));

    if ((paints && squeezed(own) === "") || ((pictures || met.image) && isMereStamp(squeezed(own)))) {
      yield { page, reason: "no_text", message: "images or drawings, and no text" };
    }
    if (annotations.some(({ subtype }) => FILE_ANNOTATION.test(subtype))) {
      yield { page, reason: "embedded_file", message: "an attached file" };
    }
    met.loss ||= isGarbled(own);
    yield* losses({ page });
    source.cleanup();
  }

  const { info, metadata } = await pdf.getMetadata();
  const xmp = [...(metadata ?? [])].filter(([name]) => name !== "xmp:thumbnails").map(([, value]) => value);
  setAside({ part: "form" }, textsIn(await pdf.getFieldObjects()));
  setAside({ part: "outline" }, textsIn(await pdf.getOutline()));
  setAside({ part: "metadata" }, textsIn([info, xmp], /^(?!PDFFormatVersion$)/));
  setAside({ part: "source" }, [prose.join("\n")]);
  yield* asides;
  if (Object(info).IsXFAPresent) yield { part: "form", reason: "embedded_file", message: "an XFA form" };
  for (const name of Object.keys((await pdf.getAttachments()) ?? {})) {
    yield { part: name, reason: "embedded_file", message: "an attached file" };
  }
  yield* losses({ part: "structure" });
}

/** One line break between the lines of a paragraph, and a blank line between paragraphs. */
function layOut(items: TextItems): string {
  let text = "";
  let last = { x: 0, y: 0 };
  let lineEnded = false;
  for (const item of items) {
    if (!("str" in item)) continue;
    if (item.str.trim() !== "") {
      const [, , upX, upY, x, y] = item.transform;
      // In font sizes, and along the text's own vertical, since it may be rotated.
      const step = Math.abs((x - last.x) * upX + (y - last.y) * upY) / (upX ** 2 + upY ** 2);
      // Lines may be double-spaced, so a small letter always continues its paragraph.
      if (step > PARAGRAPH_GAP && !/^\p{Ll}/u.test(item.str)) text += "\n\n";
      else if (lineEnded || step >= 1) text += "\n";
      last = { x, y };
      lineEnded = false;
    }
    text += item.str;
    lineEnded ||= item.hasEOL;
  }
  return text.trim();
}

/** The characters that a page draws itself and those that each annotation draws, and whether it draws anything else. */
async function drawingOf(
  page: Page,
): Promise<{ own: string; appearances: string[]; paints: boolean; pictures: boolean }> {
  const { fnArray, argsArray } = await page.getOperatorList({ intent: "any" });
  const texts = [""];
  for (const [at, operator] of fnArray.entries()) {
    if (operator === OPS.beginAnnotation) texts.push("");
    if (operator !== OPS.showText) continue;
    // A number is a shift in thousandths of the font size. Some programs write spaces that way.
    const glyphs: (number | { unicode: string })[] = argsArray[at][0];
    const shown = glyphs.map((glyph) => (typeof glyph === "object" ? glyph.unicode : glyph < -150 ? " " : "")).join("");
    // Positions are not followed here. A piece that is more than a letter ends a word, and with a capital starts a line.
    texts[texts.length - 1] += shown.length > 1 ? `${/^\p{Lu}/u.test(shown) ? "\n" : ""}${shown} ` : shown;
  }
  const [own = "", ...appearances] = texts;
  // An empty page often has a clipping path, and a rectangle or two as its background.
  const shapes = argsArray.filter((args, at) => fnArray[at] === OPS.constructPath && args[0] !== OPS.endPath);
  const draws = shapes.length > 2 || shapes.some(([paint, [path]]) => paint === OPS.stroke || path?.length > RECTANGLE);
  return { own, appearances, paints: draws, pictures: fnArray.some((operator) => IMAGES.has(operator)) };
}

/** A font that does not say which letters it draws gives its own codes. A few are normal, for bullets and symbols. */
function isGarbled(text: string): boolean {
  const codes = text.match(/[^\P{Cc}\s]|[\p{Co}\ufffd]/gu)?.length ?? 0;
  return codes >= 8 && codes > text.length / 10;
}

function squeezed(text: string): string {
  return text.normalize("NFKC").replace(/\s/g, "");
}

/** The strings at any depth of `value` that stand under one of `keys`. */
function textsIn(value: unknown, keys = TEXT_KEY, key = "value"): string[] {
  if (typeof value === "string") return keys.test(key) ? [value] : [];
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return [];
  return Object.entries(value).flatMap(([name, inner]) => textsIn(inner, keys, Array.isArray(value) ? key : name));
}
