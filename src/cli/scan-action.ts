import type { Readable } from "node:stream";
import { FirebreakError, InputError } from "../errors.js";
import { readBytes } from "../lab/files/text.js";
import { formatScan, scanDocument } from "../lab/scan.js";
import { loadPolicy } from "../policy/load.js";
import type { Policy } from "../policy/policy.js";
import { createScanner } from "../sentinel/cascade/index.js";
import { DocumentReader, formatOf, textDocument } from "../sentinel/documents/index.js";
import type { Document } from "../sentinel/documents/types.js";
import type { Scanner } from "../sentinel/types.js";
import { withheld } from "../sentinel/verdict.js";
import { inert } from "../text/escapes.js";

const MAX_FILE_MB = 100;
const MAX_TEXT_MB = 32;
const STDIN = "-";

/** The highest one wins, so that an unreadable file cannot hide a malicious one. */
const EXIT = { clean: 0, error: 1, malicious: 2 } as const;

interface Flags {
  readonly policy: string;
  readonly json?: boolean;
}

function reportFailure(file: string, error: FirebreakError, json: boolean | undefined): void {
  const cause = error.cause instanceof FirebreakError ? ` ${error.cause.message}` : "";
  const message = error instanceof InputError ? error.message : `${file}: ${error.message}${cause}`;
  console.error(inert(message, 1000));
  if (json) console.log(JSON.stringify({ file, error: message }));
}

async function open(file: string, source?: Readable): Promise<Document> {
  const bytes = await readBytes(file, MAX_FILE_MB, source);
  const format = formatOf(bytes);
  if (format) return new DocumentReader().read(format, bytes);
  if (bytes.length <= MAX_TEXT_MB * 2 ** 20) return textDocument(bytes, file);
  throw new InputError(`${file}: larger than ${MAX_TEXT_MB} MB, and no PDF or .docx. Split it into several files.`);
}

async function scanOne(path: string, policy: Policy, scanner: Scanner, { json }: Flags): Promise<number> {
  const file = path === STDIN ? "<stdin>" : path;
  try {
    const document = await open(file, path === STDIN ? process.stdin : undefined);
    const result = await scanDocument(file, document, policy, scanner);
    const refusal = withheld(result.verdict);
    const record = refusal ? { file, error: `${file}: ${refusal.error.message}`, ...refusal.details } : result.verdict;
    console.log(json ? JSON.stringify(record) : formatScan(result));
    if (result.verdict.is_malicious) return EXIT.malicious;
    if (refusal) reportFailure(file, refusal.error, false);
    return refusal ? EXIT.error : EXIT.clean;
  } catch (error) {
    if (!(error instanceof FirebreakError)) throw error;
    reportFailure(file, error, json);
    if (!json) console.log(`${inert(file, 200)}: not read`);
    return EXIT.error;
  }
}

export async function scan(paths: readonly string[], flags: Flags): Promise<void> {
  if (paths.length === 0 && process.stdin.isTTY) throw new InputError("Nothing to scan. Name a file, or pipe text in.");
  const policy = loadPolicy(flags.policy);
  const scanner = createScanner();
  let exit: number = EXIT.clean;
  try {
    for (const path of new Set(paths.length > 0 ? paths : [STDIN])) {
      exit = Math.max(exit, await scanOne(path, policy, scanner, flags));
    }
  } finally {
    await scanner.close();
  }
  process.exitCode = exit;
}
