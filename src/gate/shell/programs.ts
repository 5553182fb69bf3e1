import type { ShellProgram, ShellRole, ShellVocabulary } from "../../policy/shell-vocabulary.js";

/** A row of the program table, ready for look-ups. */
export interface Program extends Omit<ShellProgram, "options"> {
  readonly options: ReadonlyMap<string, ShellRole>;
}

export type ProgramTable = ReadonlyMap<string, Program>;

export const UNKNOWN_PROGRAM: Program = { options: new Map() };

const tables = new WeakMap<ShellVocabulary, ProgramTable>();

export function programTable(vocabulary: ShellVocabulary): ProgramTable {
  const table = tables.get(vocabulary) ?? buildTable(vocabulary);
  tables.set(vocabulary, table);
  return table;
}

export const splitNames = (names: string): string[] => names.split(",").map((name) => name.trim());

export function matches(pattern: string, word: string): boolean {
  return pattern.endsWith("*") ? word.startsWith(pattern.slice(0, -1)) : word === pattern;
}

function buildTable(vocabulary: ShellVocabulary): ProgramTable {
  const table = new Map<string, Program>();
  for (const [names, row] of Object.entries(vocabulary.programs ?? {})) {
    const options = Object.entries(row.options ?? {}).flatMap(([role, flags]) =>
      flags.map((flag) => [flag, role as ShellRole] as const),
    );
    for (const name of splitNames(names)) {
      const before = table.get(name) ?? UNKNOWN_PROGRAM;
      const when = { ...before.when, ...row.when };
      table.set(name, { ...before, ...row, when, options: new Map([...before.options, ...options]) });
    }
  }
  // "git remote add" is reached through "git" and "git remote", which need no rows of their own.
  for (const name of [...table.keys()].sort()) {
    let inherited = UNKNOWN_PROGRAM.options;
    const words = name.split(" ");
    for (let length = 1; length <= words.length; length++) {
      const prefix = words.slice(0, length).join(" ");
      const row = table.get(prefix) ?? UNKNOWN_PROGRAM;
      inherited = new Map([...inherited, ...row.options]);
      table.set(prefix, { ...row, options: inherited });
    }
  }
  return table;
}
