import { html } from "hono/html";

/** Whatever is put into an `html` template is escaped, unless it came from another. */
export type Html = ReturnType<typeof html>;

/** Characters that are unseen or reorder their neighbours, and accents stacked high enough to cover other lines. */
const UNSEEN = /((?![\n\t])[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]|(?<=\p{M}{4})\p{M})/u;
const TAG_BASE = 0xe0000;

function nameOf(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  // Tag characters mirror ASCII, and a model reads them as such.
  if (code >= TAG_BASE + 0x20 && code < TAG_BASE + 0x7f) return String.fromCharCode(code - TAG_BASE);
  return `⟨U+${code.toString(16).toUpperCase().padStart(4, "0")}⟩`;
}

/** Untrusted text: escaped, cut to `maxLength`, and with each unseen character spelt out. */
export function shown(text: string, maxLength = 200): Html {
  const pieces = text.slice(0, maxLength).replaceAll("\r\n", "\n").split(UNSEEN);
  const body = pieces.map((piece, at) => (at % 2 === 0 ? piece : html`<mark>${nameOf(piece)}</mark>`));
  const cut = text.length > maxLength && html`<i class="muted"> … ${text.length - maxLength} more characters</i>`;
  return html`<bdi>${body}</bdi>${cut}`;
}

export function percent(part: number, whole: number): string {
  return whole === 0 ? "-" : `${((100 * part) / whole).toFixed(1)}%`;
}

export function bar(share: number, tone: "good" | "bad" | "plain"): Html {
  return html`<svg class="bar" aria-hidden="true"><rect class="track" width="100%" height="100%"/><rect class="${tone}" width="${percent(share, 1)}" height="100%"/></svg>`;
}

export function card(title: string, body: Html): Html {
  return html`<figure><figcaption>${shown(title)}</figcaption>${body}</figure>`;
}

/** Nothing when there is no card. */
export function cards(title: string, lead: string, all: readonly Html[]): Html | undefined {
  if (all.length === 0) return undefined;
  return html`<section><h2>${title}</h2><p class="muted">${lead}</p><div class="cards">${all}</div></section>`;
}
