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

/** Its columns are padded as Biome pads them, or the lint and the test of the pages could not both pass. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const cleaned = [header, ...rows].map((cells) =>
    cells.map((cell) => cell.replaceAll("|", "\\|").replace(/\s+/g, " ").trim()),
  );
  const widths = header.map((_, at) => Math.max(3, ...cleaned.map((cells) => cells[at]?.length ?? 0)));
  const line = (cells: readonly string[]): string =>
    `| ${widths.map((width, at) => (cells[at] ?? "").padEnd(width)).join(" | ")} |`;
  const [head, ...body] = cleaned.map(line);
  return [head, line(widths.map((width) => "-".repeat(width))), ...body].join("\n");
}
