import { Document, Scalar, visit } from "yaml";

/** What a terminal or an editor would hide, obey or change. */
const UNSEEN = /(?![\n ])[\p{C}\p{Z}]/gu;

export function unicodeEscape(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  return code > 0xffff ? `\\U${code.toString(16).padStart(8, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`;
}

/** YAML in which text from traffic is one quoted line, with nothing invisible in it. */
export function yamlText(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value !== "string" || /^\w[\w.-]*$/.test(node.value)) return;
      node.type = /^[ -&(-~]*$/.test(node.value) ? Scalar.QUOTE_SINGLE : Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }).replace(UNSEEN, unicodeEscape);
}

/** A document of its own, which adds to whatever policy file it is pasted at the end of. */
export function addition(value: unknown): string {
  return `---\n${yamlText(value)}`;
}
