import { GatewayError } from "../../errors.js";

// No message quotes the file, as a parser's own would: a client may show it to a model.

export function unsupported(what: string, remedy = "Export it as PDF, .docx or UTF-8 text."): GatewayError {
  return new GatewayError("unsupported_document", `The file is ${what}. ${remedy}`);
}

export function damaged(): GatewayError {
  return new GatewayError("unreadable_document", "The file is damaged or cut short. Get or export it again.");
}

export function encrypted(): GatewayError {
  return new GatewayError("unreadable_document", "The file is encrypted. Save a copy without a password.");
}

/** @example tooLarge("5000 pages") */
export function tooLarge(limit: string): GatewayError {
  return new GatewayError("document_too_large", `The file is over the limit of ${limit}. Split it into several files.`);
}

/** Beside a picture, so little text is a scan's page number or stamp. A letter weighs what it does in UTF-8. */
export function isMereStamp(text: string): boolean {
  return Buffer.byteLength(text.slice(0, 256).replace(/\P{L}/gu, "")) < 12 && text.length <= 256;
}
