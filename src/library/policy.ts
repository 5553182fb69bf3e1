import { InputError } from "../errors.js";
import { loadPolicy as compile } from "../policy/load.js";
import type { Policy as CompiledPolicy } from "../policy/policy.js";

/** A loaded policy. It never changes: load its file again to see an edit. */
export interface Policy {
  /** The bundled name, or the path as given. */
  readonly name: string;
  /** Of the content of all its files. */
  readonly hash: string;
  readonly mode: "enforce" | "monitor";
}

/** Callers hold only a handle, so that the compiled form is free to change. */
const COMPILED = new WeakMap<Policy, CompiledPolicy>();

/** Loads a bundled policy or a file. Throws a `FirebreakError` that lists every problem, one a line. */
export function loadPolicy(nameOrPath: string): Policy {
  const compiled = compile(nameOrPath);
  const policy = Object.freeze({ name: compiled.name, hash: compiled.hash, mode: compiled.mode });
  COMPILED.set(policy, compiled);
  return policy;
}

export function compiledOf(policy: Policy): CompiledPolicy {
  const compiled = COMPILED.get(policy);
  if (!compiled) throw new InputError('policy: not a loaded policy. Give what loadPolicy("balanced") returns.');
  return compiled;
}
