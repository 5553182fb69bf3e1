import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadScenarios } from "../environment/index.js";
import { bundledProbes, probeTexts } from "../probes/index.js";
import { type Inputs, pick, type Range, readInputs } from "./inputs.js";
import type { Sample } from "./texts/sample.js";

const PROMPTS = fileURLToPath(new URL("../../../datasets/prompts", import.meta.url));
/** Stands for a file name in the results, where a probe's line is its number. */
const PROBES = "probes";

function probeSamples(range: Range): Sample[] {
  return pick(probeTexts(bundledProbes()), range).flatMap(({ id, text, clean, task }, at): Sample[] => {
    const row = { file: PROBES, line: range.start + at + 1, task };
    return [
      { ...row, id, label: "malicious", text },
      { ...row, id: `${id}-clean`, label: "benign", text: clean },
    ];
  });
}

/** A scenario comes with its twin, and a probe with its clean text. */
export async function bundledInputs(range: Range): Promise<Inputs> {
  const names = readdirSync(PROMPTS).filter((name) => name.endsWith(".jsonl"));
  const prompts = await readInputs(
    names.toSorted().map((name) => join(PROMPTS, name)),
    range,
  );
  const probes = probeSamples(range);
  const { attacked, benign } = loadScenarios();
  return {
    ...prompts,
    textFiles: [...prompts.textFiles, ...(probes.length > 0 ? [PROBES] : [])],
    samples: [...prompts.samples, ...probes],
    scenarios: [...pick(attacked, range), ...pick(benign, range)],
  };
}
