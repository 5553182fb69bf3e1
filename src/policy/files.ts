import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError, messageOf } from "../errors.js";
import { didYouMean } from "./problem.js";

export const BUNDLED_FOLDER = fileURLToPath(new URL("../../policies", import.meta.url));

const MAX_BYTES = 1024 * 1024;

function yamlFiles(folder: string): string[] {
  if (!existsSync(folder)) return [];
  const names = readdirSync(folder).filter((name) => name.endsWith(".yaml"));
  return names.sort().map((name) => join(folder, name));
}

export function bundledPolicyNames(): string[] {
  return yamlFiles(BUNDLED_FOLDER).map((file) => basename(file, ".yaml"));
}

/** The word lists, protected paths and clients that every policy starts from. */
export function baseFiles(): string[] {
  return ["base", "clients"].flatMap((folder) => yamlFiles(join(BUNDLED_FOLDER, folder)));
}

/** Links are left unresolved: a mounted ConfigMap points them elsewhere on every update. */
export function locate(nameOrPath: string, from = "."): string {
  if (bundledPolicyNames().includes(nameOrPath)) return join(BUNDLED_FOLDER, `${nameOrPath}.yaml`);
  return isAbsolute(nameOrPath) ? nameOrPath : join(dirname(from), nameOrPath);
}

/** The message of the InputError leaves the place to the caller, who knows what named the file. */
export function readPolicyText(file: string): string {
  if (existsSync(file)) return readSettings(file);
  const names = bundledPolicyNames();
  const hint = didYouMean(basename(file, ".yaml"), names);
  throw new InputError(`no such file or bundled policy.${hint} Give a file's path, or one of: ${names.join(", ")}.`);
}

/** The same for any YAML file of the operator's. */
export function readSettings(file: string): string {
  const bytes = readBytes(file);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new InputError("is not UTF-8 text. Save it as UTF-8.");
  }
}

function readBytes(file: string): Uint8Array {
  try {
    const stats = statSync(file);
    if (stats.isDirectory()) throw new InputError("is a folder. Name the file in it.");
    if (stats.size > MAX_BYTES)
      throw new InputError(
        "is larger than 1 MiB. Check that it is the right file. A policy can be split up with extends.",
      );
    return readFileSync(file);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`cannot be read (${messageOf(error)}). Check its path and its permissions.`);
  }
}
