import type { IncomingHttpHeaders } from "node:http";
import { closingQuote } from "../../protocols/json-limits.js";
import { tryParseJson } from "../../protocols/json-parse.js";
import { FormScanner, isMultipart } from "../form-stream.js";
import { bearsOnRouting, type Field, UNREAD } from "../routing/steering.js";

/** Longer than any name that bears on routing, with every letter escaped. */
const MAX_KEY_LENGTH = 256;
const MAX_VALUE_LENGTH = 64 * 1024;
const MAX_VALUE_DEPTH = 32;
const MAX_FIELDS = 100;

/** White space, byte order marks and the zeros of UTF-16 and UTF-32. */
const OPENS_OBJECT = /^[\s\0\ufffd]*\{/;

/**
 * The fields that bear on routing, of a body that the strict readers refuse. The upstream may be more lenient than
 * they are. Undefined when the body could hide such a field.
 */
export function readLoosely(
  body: Buffer,
  headers: IncomingHttpHeaders,
): { fields: Field[]; form: boolean } | undefined {
  const text = body.toString();
  if (OPENS_OBJECT.test(text)) {
    // Python reads JSON in UTF-16 and UTF-32 too.
    const fields = text.slice(0, 8).includes("\0") ? undefined : outerMembers(text);
    return fields && { fields, form: false };
  }
  if (isMultipart(headers)) return { fields: new FormScanner(headers).push(body), form: true };
  const form = /^application\/x-www-form-urlencoded\b/i.test(headers["content-type"] ?? "");
  // Some servers part fields at a semicolon too.
  return { fields: form ? [...new URLSearchParams(text.replaceAll(";", "&"))] : [], form };
}

/** Builds nothing but the values that it gives, so no size or depth is too much for it. Repeated keys are all given. */
function outerMembers(text: string): Field[] | undefined {
  const fields: Field[] = [];
  let depth = 0;
  let key = "";
  let member: { name: string; start: number } | undefined;
  const close = (end: number): void => {
    if (member) fields.push([member.name, readValue(text.slice(member.start, end))]);
    member = undefined;
  };
  for (let at = 0; at < text.length && fields.length <= MAX_FIELDS; at++) {
    const char = text.charAt(at);
    if (char === '"') {
      const end = closingQuote(text, at);
      if (depth === 1) key = end - at > MAX_KEY_LENGTH ? "" : text.slice(at + 1, end);
      at = end;
    } else if (char === "{" || char === "[") depth++;
    else if (char === "}" || char === "]") {
      if (--depth === 0) close(at);
    } else if (depth === 1 && char === ",") close(at);
    else if (depth === 1 && char === ":") {
      close(at);
      const name = key.replace(/\\u([\da-f]{4})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
      if (bearsOnRouting(name)) member = { name, start: at + 1 };
    }
  }
  close(text.length);
  return fields.length > MAX_FIELDS ? undefined : fields;
}

function readValue(json: string): unknown {
  const value = json.length > MAX_VALUE_LENGTH ? undefined : tryParseJson(json, MAX_VALUE_DEPTH);
  return value === undefined ? UNREAD : value;
}
