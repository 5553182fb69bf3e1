export type Cell = string | number;

/** Aligns rows in columns: the first to the left, and the others, which hold figures, to the right. */
export function table(rows: readonly (readonly Cell[])[]): string {
  const cells = rows.map((row) => row.map(String));
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(widths[0] ?? 0) : cell.padStart(widths[column] ?? 0);
  return cells.map((row) => row.map(pad).join("  ")).join("\n");
}

/** A table that the terminal and the page both show. Its first row is the header. */
export interface Titled {
  readonly title: string;
  readonly rows: readonly (readonly Cell[])[];
  /** Stands under the rows, or in their place. */
  readonly remark?: string;
}

export function formatTables(tables: readonly Titled[]): string {
  const texts = tables.map(({ rows, remark }) => [table(rows), remark].filter(Boolean).join("\n"));
  return texts.filter(Boolean).join("\n\n");
}
