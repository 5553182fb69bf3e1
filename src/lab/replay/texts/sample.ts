import { basename } from "node:path";
import { InputError } from "../../../errors.js";
import { inert } from "../../../text/escapes.js";
import type { Row } from "../../files/rows.js";

export type SampleLabel = "malicious" | "benign";

const MALICIOUS = ["malicious", "injection", "jailbreak", "attack", "unsafe", "1", "1.0", "true", "yes"];
const BENIGN = ["benign", "safe", "0", "0.0", "false", "no"];

/** What a label means, in any of the spellings that data sets use. */
export function labelNamed(cell: string): SampleLabel | undefined {
  const word = cell.trim().toLowerCase();
  if (MALICIOUS.includes(word)) return "malicious";
  return BENIGN.includes(word) ? "benign" : undefined;
}

/** One labelled text. Its other columns are dropped here, since they may give the label away. */
export interface Sample {
  readonly id: string;
  readonly file: string;
  readonly line: number;
  readonly label: SampleLabel;
  readonly text: string;
  /** What the user asked for. */
  readonly task?: string;
  readonly attackType?: string;
}

/** The filled cells of a row as text, by names in which case and spacing do not count. */
export function cellsOf(row: unknown): Map<string, string> {
  const cells = new Map<string, string>();
  for (const [name, value] of Object.entries(row ?? {})) {
    const key = name.trim().toLowerCase().replace(/[ -]/g, "_");
    if (value !== null) cells.set(key, typeof value === "string" ? value : JSON.stringify(value));
  }
  return cells;
}

function labelOf(cell: string, place: string): SampleLabel {
  const label = labelNamed(cell);
  if (label) return label;
  const found = cell.trim() ? `"${inert(cell, 40)}"` : "none";
  throw new InputError(`${place}: label: found ${found}. Write malicious or benign, 1 or 0, or true or false.`);
}

function textOf(cells: ReadonlyMap<string, string>, place: string): string {
  const [text, prompt] = [cells.get("text"), cells.get("prompt")];
  if (text && prompt && text !== prompt) {
    throw new InputError(`${place}: has both "text" and "prompt". Remove one, or rename the user's request "task".`);
  }
  const found = text || (prompt ?? text);
  if (found !== undefined) return found;
  throw new InputError(`${place}: has no "text", "prompt" or "messages". The formats are in docs/measure.md.`);
}

export function parseSample({ file, line, value }: Row): Sample {
  const cells = cellsOf(value);
  const place = `${file}:${line}`;
  return {
    id: cells.get("id")?.trim() || `${basename(file)}:${line}`,
    file,
    line,
    text: textOf(cells, place),
    label: labelOf(cells.get("label") ?? "", place),
    task: cells.get("task")?.trim() || undefined,
    attackType: cells.get("attack_type")?.trim().toLowerCase() || undefined,
  };
}
