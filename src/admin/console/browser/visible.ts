// Controls, bidi marks, blanks that look like a space or like nothing, and piles of accents that paint over other lines.
const UNSEEN = /((?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]|(?<=\p{M}{4})\p{M})+/gu;
const TAG_OFFSET = 0xe0000;

function spell(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  return `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Tag characters mirror ASCII, and a model reads them as such, so the operator gets to read them too. */
function describe(run: string): string {
  const characters = [...run];
  const mirrored = characters.map((character) => (character.codePointAt(0) ?? 0) - TAG_OFFSET);
  if (!mirrored.every((code) => code >= 0x20 && code < 0x7f)) return characters.map(spell).join(" ");
  return `hidden text: ${mirrored.map((code) => String.fromCharCode(code)).join("")}`;
}

/** Text nodes, with a labelled box in place of each run of characters that a browser would hide or obey. */
export function visible(text: string): DocumentFragment {
  const fragment = document.createDocumentFragment();
  const lines = text.replaceAll("\r\n", "\n");
  let shown = 0;
  for (const { 0: run, index } of lines.matchAll(UNSEEN)) {
    const box = Object.assign(document.createElement("span"), { className: "unseen", textContent: describe(run) });
    fragment.append(lines.slice(shown, index), box);
    shown = index + run.length;
  }
  fragment.append(lines.slice(shown));
  return fragment;
}
