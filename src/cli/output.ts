import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError, messageOf } from "../errors.js";

export function writeOutput(path: string, text: string, flag: "a" | "w" = "w"): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag });
  } catch (error) {
    throw new InputError(`--output ${path}: cannot be written (${messageOf(error)}). Give another path.`);
  }
}

/** Fails before the run is paid for rather than after it, and leaves an earlier report as it is. */
export function checkOutput(path: string, inputs: readonly (string | undefined)[]): void {
  if (inputs.some((file) => file !== undefined && resolve(file) === resolve(path))) {
    throw new InputError(`--output ${path}: is one of the files that this run reads. Give another path.`);
  }
  writeOutput(path, "", "a");
}

export function isPage(path: string): boolean {
  return /\.html?$/i.test(path);
}

/** The same, for a command whose report has no other form. */
export function checkJsonOutput(path: string, inputs: readonly (string | undefined)[]): void {
  if (isPage(path)) throw new InputError(`--output ${path}: only replay writes HTML. Give a name like report.json.`);
  checkOutput(path, inputs);
}
