import { isUtf8 } from "node:buffer";
import { fork } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { pathToFileURL } from "node:url";
import pLimit, { type LimitFunction } from "p-limit";
import { GatewayError } from "../../errors.js";
import { matchesOf } from "../../text/span.js";
import { encrypted, tooLarge, unsupported } from "./refusals.js";
import { DOCUMENT_LIMITS, type Document, type DocumentLimits, type Format, type Job, type Reply } from "./types.js";

const CHILD = new URL(`./child${extname(import.meta.url)}`, import.meta.url);

/** The container of .doc, .xls and .ppt, and of any Office file that has a password. */
const COMPOUND_FILE = "\xd0\xcf\x11\xe0";
const ZIP = "PK\x03\x04";
const FILE_IN_BASE64 = /(?<![\w+/])(?:JVBERi0|UEsDB|0M8R4KGx)[\w+/-]{40}/;
/** The headers of one part of a mail. */
const PART_HEADERS = /^--.{1,80}\r?\n(?:.{1,998}\r?\n){1,16}/gm;
const NO_TEXT_TYPE = /^content-type: *(?:image|audio|video|application)\/(?!\S{0,64}(?:json|xml\b|signature|ics))/im;
/** A file's name, or a content type. */
const NAMES_FORMAT = /\.(?:pdf|docx)$|^application\/(?:pdf|\S*wordprocessingml)/i;

/** By content. Any zip archive is `docx` until it is opened. Throws for RTF, and an old or encrypted Office file. */
export function formatOf(bytes: Buffer): Format | undefined {
  const head = bytes.toString("latin1", 0, 1024);
  if (/^(?:\xef\xbb\xbf)?\s*%PDF-\d/.test(head)) return "pdf";
  if (head.startsWith(ZIP)) return "docx";
  if (/^(?:\xef\xbb\xbf)?\s*\{\\rtf/.test(head)) throw unsupported("RTF");
  if (!head.startsWith(COMPOUND_FILE)) return undefined;
  if (bytes.includes("EncryptedPackage", 0, "utf16le")) throw encrypted();
  throw unsupported("in an old Office format, such as .doc, .xls or .ppt");
}

/** Whether a text is really a PDF or a zip archive, or holds a file that is no text, as a mail may. */
export function isFileAsText(text: string): boolean {
  const head = text.slice(0, 1024);
  for (const [headers] of matchesOf(PART_HEADERS, text)) {
    if (/^content-disposition: *attachment/im.test(headers) && NO_TEXT_TYPE.test(headers)) return true;
  }
  return (
    head.startsWith(ZIP) ||
    FILE_IN_BASE64.test(text) ||
    // PDF readers skip what comes before the header. A form has it percent-encoded.
    (/%(?:25)?PDF-\d/.test(head) && text.includes("endobj"))
  );
}

export function plainDocument(text: string): Document {
  const message = "a file within the text, which is read only from its own bytes";
  return { text, places: [], unread: isFileAsText(text) ? [{ reason: "embedded_file", message }] : [] };
}

/** A file that has no `formatOf`, without its byte order mark. A download that failed is not clean, whatever came. */
export function textDocument(bytes: Buffer, nameOrType = ""): Document {
  if (bytes.length === 0) throw new GatewayError("unreadable_document", "The file is empty. Get or export it again.");
  if (NAMES_FORMAT.test(nameOrType)) {
    throw new GatewayError("unreadable_document", "The file is not the PDF or .docx that it is called. Get it again.");
  }
  if (bytes.includes(0) || !isUtf8(bytes)) throw unsupported("binary, or not UTF-8 text");
  return plainDocument(new TextDecoder().decode(bytes));
}

/** Reads PDF and .docx, each file in a new process, so that no file can stall or exhaust this one, or affect the next. */
export class DocumentReader {
  readonly #limits: DocumentLimits;
  readonly #queue: LimitFunction;

  constructor(limits: Partial<DocumentLimits> = {}) {
    this.#limits = { ...DOCUMENT_LIMITS, ...limits };
    this.#queue = pLimit(this.#limits.atOnce);
  }

  async read(format: Format, bytes: Uint8Array, signal?: AbortSignal): Promise<Document> {
    if (this.#queue.pendingCount >= this.#limits.waiting) {
      throw new GatewayError("sentinel_overloaded", "Too many files are waiting to be read. Try again shortly.");
    }
    return this.#queue(readInChild, { format, bytes, limits: this.#limits }, signal);
  }
}

async function readInChild(job: Job, signal?: AbortSignal): Promise<Document> {
  signal?.throwIfAborted();
  const { seconds, memoryMb } = job.limits;
  // Only a checkout runs from source, and a checkout has tsx.
  const loader = CHILD.pathname.endsWith(".ts")
    ? ["--import", pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href]
    : [];
  const child = fork(CHILD, {
    execArgv: [...loader, `--max-old-space-size=${memoryMb}`],
    // A parser of hostile files has no use for the gateway's keys.
    env: {},
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    timeout: seconds * 1000,
    killSignal: "SIGKILL",
    signal,
  });
  let reply: Reply | undefined;
  child.once("message", (message: Reply) => {
    reply = message;
    child.kill("SIGKILL");
  });
  // A child that ends before it has the whole job is reported below.
  child.send(job, () => {});
  const [, ended] = await once(child, "close");
  if (reply && "document" in reply) return reply.document;
  if (reply) throw new GatewayError(reply.code, reply.message);
  if (child.killed) throw tooLarge(`${seconds} seconds to read it`);
  if (ended) throw tooLarge(`${memoryMb} MB of memory to read it`);
  throw new GatewayError("sentinel_failed", "The process that reads files ended without an answer.");
}
