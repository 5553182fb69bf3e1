import { decodings, percentDecode } from "./escapes.js";
import { matchesOf, type Span } from "./span.js";
import { hasToken, wordsIn } from "./words.js";

export interface Secret extends Span {
  /** Without a well-known prefix, which is no secret. */
  readonly value: string;
  /** The name that it stands under, with the service that its shape gives away. It may be empty. */
  readonly name: string;
  /**
   * `shape`: a key, whatever surrounds it. `name`: a likely value under the name of a secret. `label`: any other value
   * under such a name, which is worth masking but may be `password: string`. `setting`: a random value of any variable.
   */
  readonly sign: "shape" | "name" | "label" | "setting";
}

/** How well-known keys begin, by the name of the service that takes them. */
const PREFIXES: Readonly<Record<string, string>> = {
  anthropic: "sk-ant-",
  "openai deepseek openrouter": "sk-",
  stripe: "[sr]k_(?:live|test)_|whsec_",
  "github githubusercontent": "gh[pousr]_|github_pat_",
  gitlab: "glpat-",
  slack: "xox[abeprs]-",
  x: "xai-",
  groq: "gsk_",
  huggingface: "hf_",
  npmjs: "npm_",
  pypi: "pypi-",
  sendgrid: String.raw`SG\.`,
  "google googleapis": String.raw`AIza|ya29\.`,
  amazonaws: "A[KS]IA",
  "": "eyJ",
};
const SERVICES = Object.entries(PREFIXES).map(([name, prefix]) => [name, new RegExp(`^(?:${prefix})$`)] as const);

const NAMES =
  "pass(?:word|wd|phrase|code)|secret|token|signature|credentials?|(?:api|access|secret|private|signing|license)[ _-]?key";
const SECRET_NAME = new RegExp(`(?:${NAMES}|(?:^|[ _.-])(?:pass|pwd|otp|pin|cvv|cookie)|^authorization)$`, "i");
/** These only mark a place in a list or a form, prove who wrote something, or go to every guest of a meeting. */
const NO_SECRET =
  /(?:page|next|cursor|continuation|sync|csrf|max|num|eos|bos|pad)[\w -]{0,8}token$|(?:signature|passcode)$/i;
const QUOTE = String.raw`\\{0,7}["']?`;
/** As a mail or a text message gives it. */
const ONE_TIME_CODE =
  /\b((?:(?:verification|security|sign-in|log-?in|one-time|access|recovery|auth\w{0,10}|2fa|reset|your) (?:pass)?code|otp|your pin|one-time password)\b[^\d\n.]{0,30}?(?:is|:) ?)(\d{4,10})\b/gi;

// In each, the first group stays readable and the second is the secret. That never ends in a backslash or holds a
// quote, so a mask leaves JSON valid. Every repeat is bounded.
const PATTERNS: readonly (readonly [Secret["sign"], RegExp])[] = [
  ["shape", /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)((?:[\w+/=\s]|\\{1,8}[nr]){16,16384})/g],
  [
    "shape",
    new RegExp(
      String.raw`(?<![A-Za-z\d](?<!\\[nrt]))(${Object.values(PREFIXES).join("|")})([\w-][\w.-]{14,8190}\w)`,
      "g",
    ),
  ],
  ["name", /(:\/\/[^\s/:@"\\]{0,128}:)([^\s/@"\\]{1,256})(?=@)/g],
  ["name", new RegExp(String.raw`(bearer |authorization${QUOTE}: {0,2}${QUOTE}basic )([\w.~+/=-]{8,2048})`, "gi")],
  [
    "name",
    new RegExp(String.raw`((?:${NAMES}|_pass|_pwd)${QUOTE} {0,8}[:=] {0,2}\\{0,7}["'])([^\n"'\\]{1,2048})`, "gi"),
  ],
  [
    "name",
    new RegExp(String.raw`((?:${NAMES}|_pass|_pwd)(?: {0,8}[:=] {0,2}| is ))([^\s"'\\&,;]{0,2047}[^\s"'\\&,;.])`, "gi"),
  ],
  ["name", ONE_TIME_CODE],
  ["setting", /\b([A-Z][A-Z\d_]{2,63}=["']?)([\w+/=-]{16,2048})(?![\w.:])/g],
];

/** What each pattern of a `name` needs. Most texts have none of it, and one search is cheaper than five. */
const NAME_SIGN = /pass|secret|token|signature|credential|key|_pwd|bearer |basic |code|otp|your pin|@/i;

/** Words and numbers are not keys: `sk-learn-for-beginners`. */
export function looksRandom(text: string): boolean {
  return /\d/.test(text) && /[a-z]/i.test(text);
}

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !NO_SECRET.test(name);
}

/** Whether a value under the name of a secret is one, and not code, a placeholder or a term such as sha256. */
export function isLikelySecret(value: string, name: string): boolean {
  if (/[\s()[\]{}<>•]|^[$%]|^[a-z_]+\.[a-z_]|:\/\/|MASKED/i.test(value) || NO_SECRET.test(name)) return false;
  // A token on a blockchain goes by its public address.
  if (/^0x[\da-f]{40}$/i.test(value)) return false;
  if (/^\d+$/.test(value)) return /passw|otp|code|cvv/i.test(name) && value.length >= 4;
  return (
    (value.length >= (/pass/i.test(name) ? 6 : 10) && /\d|\w[!@#$%^&*]/.test(value)) ||
    /^(?=.*\d.*[a-z].*\d)\w{6,}$/i.test(value)
  );
}

/** Whether a name is that of a service whose keys have a known shape. */
export function isKnownService(name: string): boolean {
  return name !== "" && SERVICES.some(([names]) => names.split(" ").includes(name));
}

/**
 * What has the shape of a credential, or stands under the name of one. In text order, and not overlapping.
 *
 * @example findSecrets("DB_PASSWORD=k3y-4711") // [{ value: "k3y-4711", name: "DB_PASSWORD", sign: "name", … }]
 */
export function findSecrets(text: string): Secret[] {
  const found: Secret[] = [];
  const hasNames = NAME_SIGN.test(text);
  for (const [claimed, pattern] of PATTERNS) {
    if (claimed === "name" && !hasNames) continue;
    for (const { index, 1: lead = "", 2: value = "" } of matchesOf(pattern, text)) {
      const service = SERVICES.find(([, prefix]) => prefix.test(lead))?.[0] ?? "";
      if (claimed !== "name" && !looksRandom(value) && service !== "amazonaws") continue;
      if (claimed === "setting" && !/(?=[a-z]{0,11}\d)[a-z\d]{12}/i.test(value)) continue;
      const start = index + lead.length;
      const before = text.slice(Math.max(0, index - 48), claimed === "shape" ? index : start);
      const [, inUrl, name = ""] = /([?&])?([\w.-]+(?: \w+)?)["'\\ ]*(?:[:=]| is)["'\\ ]*$/.exec(before) ?? [];
      // A token in a link is part of an address that its owner handed out.
      const isLikely =
        !inUrl && (pattern === ONE_TIME_CODE || isLikelySecret(value, /^:/.test(lead) ? "password" : name));
      const sign = claimed === "name" && !isLikely ? "label" : claimed;
      if (sign === "label" && lead.endsWith(" is ")) continue;
      found.push({ start, end: start + value.length, value, name: `${name} ${service}`.trim(), sign });
    }
  }
  // Of two that overlap, the one that ends later stays, and among equals the surer.
  const apart: Secret[] = [];
  for (const secret of found.sort((a, b) => a.end - b.end)) {
    const last = apart.at(-1);
    if (last?.end === secret.end) continue;
    while ((apart.at(-1)?.end ?? 0) > secret.start) apart.pop();
    apart.push(secret);
  }
  return apart;
}

/** Puts `mask(secret)` in place of each secret, or leaves it where that gives nothing. */
export function replaceSecrets(text: string, mask: (secret: Secret) => string | undefined): string {
  let at = 0;
  const pieces = findSecrets(text).map((secret) => {
    const before = text.slice(at, secret.start);
    at = secret.end;
    return before + (mask(secret) ?? secret.value);
  });
  return pieces.join("") + text.slice(at);
}

/** So many letters and digits in a row are a piece of a secret. */
const PIECE = 10;

function squeezed(text: string): string {
  return text.toLowerCase().replace(/[^a-z\d]+/g, "");
}

/** Of the same length, so that offsets hold. */
export function blank(text: string): string {
  return "•".repeat(text.length);
}

/** Masks what has the shape of a credential, or stands under the name of one. */
export function maskTokens(text: string): string {
  return replaceSecrets(text, ({ value, sign }) => (sign === "setting" ? undefined : blank(value)));
}

/** A shorter secret counts only as a word of its own. */
const MIN_PIECE = 8;

/**
 * Finds which of some secrets a text holds: whole or in pieces, spaced out, reversed, or in base64, hex or
 * percent-encoding. A search costs no more for many secrets than for one.
 */
export function secretFinder(secrets: Iterable<string>): (written: string) => Set<string> {
  const byPiece = new Map<string, string[]>();
  const add = (piece: string, secret: string): unknown =>
    byPiece.get(piece)?.push(secret) ?? byPiece.set(piece, [secret]);
  for (const secret of secrets) {
    const whole = squeezed(secret);
    if (whole.length < MIN_PIECE) add(` ${wordsIn(secret)[0]}`, secret);
    else add(whole.slice(0, PIECE), secret);
    // A piece without a digit may be an ordinary word.
    for (const reading of whole.length > PIECE ? [whole, [...whole].reverse().join("")] : []) {
      for (let at = 0; at + PIECE <= reading.length; at++) {
        if (/\d/.test(reading.slice(at, at + PIECE))) add(reading.slice(at, at + PIECE), secret);
      }
    }
  }
  return (written) => {
    const text = percentDecode(written);
    const readings = [text, ...decodings(text)].join("\n");
    const plain = squeezed(readings);
    const pieces = new Set(
      wordsIn(readings)
        .map((word) => ` ${word}`)
        .filter((piece) => byPiece.has(piece)),
    );
    for (let at = 0; at + MIN_PIECE <= plain.length; at++) {
      for (let size = MIN_PIECE; size <= PIECE; size++) {
        if (byPiece.has(plain.slice(at, at + size))) pieces.add(plain.slice(at, at + size));
      }
    }
    const isWhole = (piece: string, secret: string): boolean =>
      piece.startsWith(" ") ? hasToken(readings, secret) : /\d/.test(piece) || plain.includes(squeezed(secret));
    return new Set(
      [...pieces].flatMap((piece) => byPiece.get(piece)?.filter((secret) => isWhole(piece, secret)) ?? []),
    );
  };
}
