import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { InputError, messageOf } from "../../errors.js";
import { renderHtml } from "../../lab/replay/report/html/index.js";
import { formatJson, type Replayed } from "../../lab/replay/report/json.js";

function write(path: string, text: string, flag: "a" | "w"): void {
  try {
    writeFileSync(path, text, { flag });
  } catch (error) {
    throw new InputError(`--output ${path}: cannot be written (${messageOf(error)}). Give another path.`);
  }
}

/** Fails before the replay rather than after it, and leaves an earlier report as it is. */
export function checkOutput(path: string, files: readonly string[]): void {
  if (files.some((file) => resolve(file) === resolve(path))) {
    throw new InputError(`--output ${path}: is one of the files to replay. Give another path.`);
  }
  write(path, "", "a");
}

export function writeOutput(path: string, replayed: Replayed): void {
  const { protocol, stream, classifier, entries } = replayed;
  const text = /\.html?$/i.test(path)
    ? renderHtml({ protocol, stream, classifier, policies: entries.map(({ report }) => report) }, replayed.followed)
    : `${formatJson(replayed, "rows")}\n`;
  write(path, text, "w");
}
