export function code(text: string): string {
  return `\`${text}\``;
}

export function codes(texts: readonly unknown[]): string {
  return texts.map((text) => code(String(text))).join(", ");
}

/** Prose from the source, in which `*` and `<` mean themselves. */
export function literal(text: string): string {
  return text.replace(/`[^`]*`|[*<]|\b_{2}|\b\w+_{2}\w+/g, (found) => {
    if (found.startsWith("`")) return found;
    return found.length === 1 ? `\\${found}` : code(found);
  });
}

export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replace(/\s+/g, " ").trim()).join(" | ")} |`;
  return [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n");
}
