import type { SyntaxNode } from "unbash";
import type { Analysis } from "./analysis.js";
import { join, literal, unseen, type Value, withText } from "./value.js";

/** The variables and working directory of one shell, subshell or branch. */
export class Scope {
  private readonly variables = new Map<string, Value>();

  constructor(private readonly parent?: Scope) {}

  get(name: string): Value | undefined {
    return this.variables.get(name) ?? this.parent?.get(name);
  }

  set(name: string, value: Value): void {
    this.variables.set(name, value);
  }

  setArguments(values: readonly Value[]): void {
    for (const [index, value] of values.entries()) this.set(String(index + 1), value);
    this.set("@", join(values, " "));
  }

  // Kept under a name that no assignment can reach: `PWD=/tmp` moves nothing.
  get directory(): Value {
    return this.get(".") ?? literal(".");
  }

  changeDirectory(to: Value): void {
    const destination = this.resolve(to);
    this.set("OLDPWD", this.directory);
    this.set(".", destination);
  }

  resolve(path: Value): Value {
    const rooted = /^[/~]/.test(path.text) || (path.dynamic && /^[$`<]/.test(path.text));
    const whole = rooted || this.directory.text === "." ? path : join([this.directory, path], "/");
    return whole.dynamic ? whole : withText(whole, normalise(whole.text));
  }

  /** Takes over from a branch that may not have run, so a variable that it changed could hold either value. */
  absorb(branch: Scope): void {
    for (const [name, value] of branch.variables) {
      const before = this.get(name);
      this.set(name, before && before.text !== value.text ? unseen(value.text, [before, value]) : value);
    }
  }
}

// posix.normalize is quadratic in a run of "../", and would cancel "~/.." into the working directory.
function normalise(path: string): string {
  const root = /^(\/|~[^/]*\/)/.exec(path)?.[0] ?? "";
  const segments: string[] = [];
  for (const segment of path.slice(root.length).split("/")) {
    if (segment === "" || segment === ".") continue;
    if (segment === ".." && (segments.at(-1) ?? "..") !== "..") segments.pop();
    else if (segment !== ".." || root !== "/") segments.push(segment);
  }
  if (segments.length > 0) return root + segments.join("/");
  return root.length > 1 ? root.slice(0, -1) : root || ".";
}

/** Where a command runs. Each `run` function returns what is known of the command's output. */
export interface Context {
  readonly analysis: Analysis;
  readonly scope: Scope;
  readonly stdin?: Value | undefined;
  readonly functions: Map<string, { readonly body: SyntaxNode; called: boolean }>;
  readonly shell: {
    runNode(node: SyntaxNode, context: Context): Value | undefined;
    runSource(source: string, context: Context): Value | undefined;
    runWords(words: readonly Value[], context: Context): Value | undefined;
  };
}

export const subshell = (context: Context): Context => ({ ...context, scope: new Scope(context.scope) });
