import { resolve } from "node:path";
import { InputError } from "../errors.js";
import { checkRules, outline, type RuleOutline } from "./check-rules.js";
import { baseFiles, locate } from "./files.js";
import type { Problem } from "./problem.js";
import type { PolicyFile } from "./schema.js";
import { validate } from "./validate.js";
import { parseYaml } from "./yaml-source.js";

export type ReadText = (file: string) => string;

export interface Layer {
  /** Absolute. */
  readonly file: string;
  readonly text: string;
  readonly content: PolicyFile;
}

/** One file and all that it extends. */
interface Chain {
  readonly layers: readonly Layer[];
  readonly errors: readonly string[];
  /** Absent when some file could not be parsed. */
  readonly rules?: readonly RuleOutline[];
}

const NOTHING: Chain = { layers: [], errors: [], rules: [] };
const UNKNOWN: Chain = { layers: [], errors: [] };

/** The files of a policy, the most basic first. Throws one InputError with the problems of them all. */
export function readLayers(nameOrPath: string, read: ReadText): Layer[] {
  const chains = [...baseFiles(), locate(nameOrPath)].map((file) => {
    const chain = readChain(file, read, []);
    if (typeof chain === "string") throw new InputError(chain);
    return chain;
  });
  const errors = chains.flatMap((chain) => chain.errors);
  if (errors.length > 0) throw new InputError(errors.join("\n"));
  return chains.flatMap((chain) => chain.layers);
}

/** Gives the reason as text when the file cannot be opened: that is a problem of whatever named it. */
function readChain(file: string, read: ReadText, heirs: readonly string[]): Chain | string {
  if (heirs.some((heir) => resolve(heir) === resolve(file))) {
    return `makes a cycle: ${[...heirs, file].join(" extends ")}. Remove one of these.`;
  }
  try {
    return parseChain(file, read(file), (parent) => readChain(locate(parent, file), read, [...heirs, file]));
  } catch (error) {
    if (error instanceof InputError) return `${file}: ${error.message}`;
    throw error;
  }
}

function parseChain(file: string, text: string, follow: (nameOrPath: string) => Chain | string): Chain {
  const source = parseYaml(file, text);
  if (source.kind === "broken") return { layers: [], errors: source.errors };

  const own = outline(source.value);
  const followed = own.extends ? follow(own.extends) : NOTHING;
  const parent = typeof followed === "string" ? UNKNOWN : followed;
  const unreadable: Problem[] = typeof followed === "string" ? [{ path: ["extends"], message: followed }] : [];
  const { content, problems } = validate(source.value);
  return {
    layers: content ? [...parent.layers, { file: resolve(file), text, content }] : [],
    errors: [...parent.errors, ...source.report([...unreadable, ...problems, ...checkRules(own.rules, parent.rules)])],
    rules: parent.rules && [...parent.rules, ...own.rules],
  };
}
