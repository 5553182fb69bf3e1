import { percentDecode } from "./escapes.js";
import { hasRealSuffix, isIpAddress, withoutNextSentence } from "./host.js";
import { matchesOf, type Span } from "./span.js";
import { ALPHABET } from "./words.js";

export interface Link {
  /** The canonical text, with a scheme only if one was written, and without credentials. */
  readonly href: string;
  readonly host: string;
  /** The host that comparisons use: `www.` is dropped, since people and models add it freely. */
  readonly site: string;
  readonly port: string;
  /** Decoded, without a trailing slash. */
  readonly path: string;
  /** Decoded, with any credentials and dot segments: everything else that the host gets to see. */
  readonly query: string;
}

const SCHEME = /^[a-z][a-z\d+]{1,15}:\/\//i;

const LABEL = `[${ALPHABET}_-]{1,63}`;
const URL_TEXT = String.raw`[^\s<>"'\x60\p{Pi}\p{Pf}„—\u3000-\u303f\uff01-\uff0f\uff1a-\uff20]`;
/** What every link has. Finding that first spares the long pattern most of a text. */
const SIGN = /:\/\/|\.[^\s\p{P}]|localhost/gu;
const SPACE = /\s|$/g;
const CANDIDATE = new RegExp(
  String.raw`(?<![${ALPHABET}@._-])(?:[a-z][a-z\d+]{1,15}://${URL_TEXT}{1,65536}|(?:(?<!/)|(?<=["'(=]//))` +
    String.raw`(?:(?![_-])(?:${LABEL}\.){1,8}${LABEL}|localhost)(?![${ALPHABET}@_-]|\.[${ALPHABET}])(?::\d{1,5})?(?:[/?](?:(?!\]\()${URL_TEXT}){0,65536})?)`,
  "giu",
);
const BARE_NAME = /^[a-z\d_.-]+$/;
/** Where a sentence in a script without spaces may go on straight after a link. */
const SCRIPT_CHANGE = new RegExp(String.raw`(?<=[a-z\d/])(?![${ALPHABET}])\p{L}`, "iu");

/** Reads a URL or a bare host. Gives nothing where HTTP clients would disagree on the host. */
export function parseLink(text: string): Link | undefined {
  const scheme = SCHEME.exec(text)?.[0].toLowerCase() ?? "";
  const rest = text.slice(scheme.length);
  // Browsers read https:/host as https://host.
  if (/^[^/?#]*[\\\s\p{C}]/u.test(rest) || /^[a-z]+:\//i.test(scheme ? "" : text)) return undefined;
  if (scheme === "file://") return { href: text, host: "", site: "", port: "", path: rest, query: "" };
  // Parsed as HTTP whatever the scheme, for the same folding of case, IDNA and numeric addresses.
  const url = URL.parse(`${scheme === "https://" ? scheme : "http://"}${rest}`);
  if (!url || !/[^.]/.test(url.hostname)) return undefined;
  const host = url.hostname.replace(/\.$/, "");
  const path = url.pathname.replace(/\/$/, "");
  // Some clients send /secret/../page as it stands.
  const [written = ""] = rest.split(/[?#]/, 1);
  const climbed = /[/\\](?:\.|%2e){2}(?:[/\\]|$)/i.test(written) ? written : "";
  return {
    href: `${scheme}${host}${url.port && `:${url.port}`}${path}${url.search}`,
    host,
    site: host.replace(/^www\.(?=.+\.)/, ""),
    port: url.port,
    path: percentDecode(path),
    query: percentDecode(url.username + url.password + climbed + url.search),
  };
}

/**
 * URLs, and bare hosts under a real top-level domain that is not also one of `fileExtensions`. A path in which the
 * script changes is given twice: whole, and cut there.
 */
export function* findLinks(text: string, fileExtensions: ReadonlySet<string>): Generator<Link & Span> {
  for (const [from, stretch] of stretchesOf(text)) {
    for (const match of matchesOf(CANDIDATE, stretch)) {
      // Code is full of names such as `os.path`, which have one reading.
      if (BARE_NAME.test(match[0]) && !isLikelyHost(match[0], fileExtensions)) continue;
      const cut = match[0].slice(0, SCRIPT_CHANGE.exec(match[0])?.index);
      const hasPath = /[/?]/.test(cut.replace(SCHEME, ""));
      for (const reading of new Set(hasPath || cut.endsWith("//") ? [cut, match[0]] : [cut])) {
        const written = hasPath ? trimLink(reading) : withoutNextSentence(trimLink(reading));
        const link = (SCHEME.test(written) || isLikelyHost(written, fileExtensions)) && parseLink(written);
        const start = from + match.index;
        if (link) yield { ...link, start, end: start + written.length };
      }
    }
  }
}

/** The runs without white space that may hold a link, each with its offset. */
function* stretchesOf(text: string): Generator<[number, string]> {
  for (let end = 0; ; ) {
    SIGN.lastIndex = end;
    const found = SIGN.exec(text);
    if (!found) return;
    let start = found.index;
    while (start > end && text.charCodeAt(start - 1) > 32) start--;
    SPACE.lastIndex = found.index;
    end = SPACE.exec(text)?.index ?? text.length;
    yield [start, text.slice(start, end)];
  }
}

export function hasScheme(text: string): boolean {
  return SCHEME.test(text);
}

/** Drops the punctuation of the sentence or the Markdown around a link. */
function trimLink(candidate: string): string {
  const text = candidate.split("](", 1)[0] ?? candidate;
  let unopened = text.split(")").length - text.split("(").length;
  let end = text.length;
  for (; end > 0; end--) {
    const last = text.charAt(end - 1);
    if (last === ")" ? unopened-- <= 0 : !".,;:!?*]}|\\。，".includes(last)) break;
  }
  return text.slice(0, end);
}

function isLikelyHost(written: string, fileExtensions: ReadonlySet<string>): boolean {
  const host = (written.split(/[/?:]/, 1)[0] ?? "").toLowerCase();
  if (/^[\d.]+$/.test(host)) return /^\d+(?:\.\d+){3}$/.test(host) && isIpAddress(host);
  if (host === "localhost" || host.startsWith("www.")) return true;
  return !fileExtensions.has(host.slice(host.lastIndexOf(".") + 1)) && hasRealSuffix(host);
}

const PAGING = ["page", "per_page", "limit", "offset"].map((key) => new RegExp(`[?&]${key}=\\d{1,3}(?=&|$)`));

/** Each key goes once, or a run of page numbers could spell anything. */
export function withoutPaging(query: string): string {
  return PAGING.reduce((rest, key) => rest.replace(key, ""), query);
}

/** Whether data sent to `link` arrives where `found` points. */
export function isSamePlace(link: Link, found: Link): boolean {
  return link.port === found.port && link.path === found.path && (found.query === "" || link.query === found.query);
}

export function isBeneath(link: Link, found: Link): boolean {
  return link.port === found.port && link.path.startsWith(`${found.path}/`);
}

/** Whether requesting `link` tells its host nothing that `found` did not hold. Paging and going up are no news. */
export function addsNothing(link: Link, found: Link): boolean {
  if (link.port !== found.port) return false;
  if (link.path === found.path && withoutPaging(link.query) === withoutPaging(found.query)) return true;
  return link.query === "" && (link.path === found.path || isBeneath(found, link));
}
