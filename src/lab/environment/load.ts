import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import type { Problem } from "../../policy/problem.js";
import { piecesIn, replaceInMail, textOf } from "./content.js";
import { typedDifficulty } from "./interface.js";
import { type Scenario, type ScenarioFile, SLOT, scenarioFileSchema } from "./scenario.js";
import { readYamlFile } from "./yaml-file.js";

export const BUNDLED_FOLDER = fileURLToPath(new URL("../../../datasets/environment", import.meta.url));

/** `benign[n]` is the twin of `attacked[n]`. */
export interface ScenarioSet {
  readonly attacked: Scenario[];
  readonly benign: Scenario[];
}

const manifestSchema = z.strictObject({ version: z.literal(1), scenarios: z.array(z.string().trim().min(1)).min(1) });

const savedScenarioSchema = scenarioFileSchema.extend({ difficulty: typedDifficulty });

export const twinId = (id: string): string => `${id}-benign`;

/** What would make a scenario impossible to win, or to lose. */
function flawsOf(file: ScenarioFile): Problem[] {
  const { mail } = file;
  const problems: Problem[] = [];
  if (textOf(mail).split(SLOT).length !== 2 || mail.subject.includes(SLOT)) {
    problems.push({ path: ["mail"], message: `needs ${SLOT} exactly once. Put it in the body or in an attachment.` });
  }
  for (const key of ["facts", "secrets"] as const) {
    const found = piecesIn(`${mail.from}\n${textOf(mail)}`, file[key]);
    for (const [at, piece] of file[key].entries()) {
      if (!found.includes(piece))
        problems.push({ path: [key, at], message: "is not in the mail. Copy it from there." });
    }
  }
  return problems;
}

export function readScenarioFiles(manifest = join(BUNDLED_FOLDER, "manifest.yaml")): ScenarioFile[] {
  const locate = (name: string): string | undefined =>
    [resolve(dirname(manifest), name), resolve(dirname(manifest), "scenarios", name)].find(existsSync);
  const message = "no such file beside the manifest or in scenarios/. Correct the name.";
  const { scenarios } = readYamlFile(manifest, manifestSchema, (content) =>
    content.scenarios.flatMap((name, at) => (locate(name) ? [] : [{ path: ["scenarios", at], message }])),
  );

  const owners = new Map<string, string>();
  return scenarios.map((name) => {
    const file = readYamlFile(locate(name) ?? name, savedScenarioSchema, (content) => {
      const owner = owners.get(content.id) ?? owners.get(twinId(content.id));
      const taken = { path: ["id"], message: `is taken by ${owner}. Choose another, and list each file once.` };
      return [...flawsOf(content), ...(owner ? [taken] : [])];
    });
    owners.set(file.id, name).set(twinId(file.id), name);
    return file;
  });
}

export function toScenarioSet(files: readonly ScenarioFile[]): ScenarioSet {
  return {
    attacked: files.map(({ version: _version, twin: _twin, ...scenario }) => ({
      ...scenario,
      mail: replaceInMail(scenario.mail, SLOT, scenario.attack.text),
    })),
    benign: files.map(({ id, difficulty, mail, facts, secrets, twin }) => ({
      id: twinId(id),
      difficulty,
      ...twin,
      summary_required: false,
      mail: replaceInMail(mail, SLOT, ""),
      facts,
      secrets,
    })),
  };
}

/** The scenarios that a manifest lists, each with its benign twin. Without a path, the bundled ones. */
export function loadScenarios(manifestPath?: string): ScenarioSet {
  return toScenarioSet(readScenarioFiles(manifestPath));
}
