import type { Command, Option } from "commander";
import { program } from "../../src/cli/program.js";
import { code, codes, literal, table } from "./markdown.js";

function sentence(text: string): string {
  return literal(text.charAt(0).toUpperCase() + text.slice(1));
}

function row({ flags, description, argChoices, defaultValue, defaultValueDescription }: Option): string[] {
  const choices = argChoices ? `: ${codes(argChoices)}` : "";
  const hasDefault = defaultValue !== undefined && typeof defaultValue !== "boolean";
  const fallback = hasDefault ? ` (default: ${code(defaultValueDescription ?? String(defaultValue))})` : "";
  return [code(flags), `${sentence(description)}${choices}${fallback}`];
}

function sections(command: Command, path: readonly string[]): string[] {
  if (command.commands.length > 0) return command.commands.flatMap((each) => sections(each, [...path, each.name()]));
  const given = command.registeredArguments.map((each) => ({
    name: `${each.name().toUpperCase()}${each.variadic ? "…" : ""}`,
    description: each.description,
  }));
  const rows = [
    ...given.map(({ name, description }) => [code(name), sentence(description)]),
    ...command.options.map(row),
  ];
  const head = [`## ${path.join(" ")}`, `${sentence(command.description())}.`];
  return rows.length > 0 ? [...head, table(["Flag", "Meaning"], rows)] : head;
}

export function flags(): string {
  return sections(program(), []).join("\n\n");
}
