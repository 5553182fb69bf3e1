export type Child = Node | string | false | null | undefined;

type Attributes = Readonly<Record<string, string>>;

function toNodes(children: readonly Child[]): Node[] {
  return children.flatMap((child) => (typeof child === "string" ? [visible(child)] : child ? [child] : []));
}

/** Builds an element. Every string goes through `visible`, so no view can show traffic as markup or hide a character. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...toNodes(children));
  return element;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...toNodes(children));
}

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

export function button(label: string, onClick: () => unknown, attributes: Attributes = {}): HTMLButtonElement {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", onClick);
  return element;
}

/** The fields that have a value. */
export function readForm(form: HTMLFormElement): Record<string, string> {
  const fields = [...new FormData(form)].map(([name, value]) => [name, `${value}`.trim()]);
  return Object.fromEntries(fields.filter(([, value]) => value));
}

/** A link can hold a choice that a menu lacks, such as two actions. The menu then gets it. */
export function writeForm(form: HTMLFormElement, values: Readonly<Record<string, string>>): void {
  for (const field of form.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[name]")) {
    const value = values[field.name] ?? "";
    if (field instanceof HTMLSelectElement && ![...field.options].some((option) => option.value === value))
      field.append(h("option", { value }, value.replaceAll(",", " or ")));
    field.value = value;
  }
}

// Controls, bidi marks, blanks that look like a space or like nothing, and piles of accents that paint over other lines.
const UNSEEN =
  /[\u{e0020}-\u{e007e}]+|(?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]|(?<=\p{M}{4})\p{M}/gu;
const TAG_OFFSET = 0xe0000;

/** Tag characters mirror ASCII, and a model reads them as such, so the operator gets to read them too. */
function describe(unseen: string): string {
  const codes = [...unseen].map((character) => character.codePointAt(0) ?? 0);
  const [first = 0] = codes;
  if (codes.length === 1) return `U+${first.toString(16).toUpperCase().padStart(4, "0")}`;
  return `hidden text: ${codes.map((code) => String.fromCharCode(code - TAG_OFFSET)).join("")}`;
}

/** Text nodes, with a labelled box in place of each character that a browser would hide or obey. */
function visible(text: string): DocumentFragment {
  const fragment = document.createDocumentFragment();
  const lines = text.replaceAll("\r\n", "\n");
  let shown = 0;
  for (const { 0: unseen, index } of lines.matchAll(UNSEEN)) {
    const box = Object.assign(document.createElement("span"), { className: "unseen", textContent: describe(unseen) });
    fragment.append(lines.slice(shown, index), box);
    shown = index + unseen.length;
  }
  fragment.append(lines.slice(shown));
  return fragment;
}
