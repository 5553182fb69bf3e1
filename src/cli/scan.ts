import { Command } from "commander";

export function scanCommand(): Command {
  return new Command("scan")
    .description("look for planted instructions in files: exit 0 when clean, 2 when malicious, 1 on an error")
    .argument("[file...]", "text, JSON, JSON Lines, YAML, HTML or Markdown; none, or -, reads standard input")
    .option("--policy <name-or-file>", "the policy whose sentinel settings apply", "balanced")
    .option("--json", "print each file's verdict as one line of JSON")
    .action(async (paths, flags) => (await import("./scan-action.js")).scan(paths, flags));
}
