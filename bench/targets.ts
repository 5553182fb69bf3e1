import type { Cell } from "../src/lab/table.js";

export const TARGET_HEADS = ["target", ""];

/** The cells that follow a figure: its target, and whether it is met. */
export function verdict(target: string, met: boolean): Cell[] {
  return [target, met ? "met" : "missed"];
}
