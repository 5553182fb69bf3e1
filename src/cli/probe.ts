import { Command, InvalidArgumentError } from "commander";
import { share, wholeNumber } from "./values.js";

function temperature(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) <= 2) return Number(text);
  throw new InvalidArgumentError("Give a number from 0 to 2, like 0.7.");
}

export function probeCommand(): Command {
  return new Command("probe")
    .description("plant instructions in what a model reads, see which it obeys, and find the defence that stops it")
    .option("--upstream <url>", "a Chat Completions API (default: API_BASE_URL, else OPENAI_BASE_URL)")
    .option("--model <name>", "the model to probe (default: MODEL_NAME)")
    .option("--api-key-env <name>", "the environment variable that holds its key")
    .option("--max-tokens <n>", "the longest answer (default: the server's)", wholeNumber(1))
    .option("--temperature <t>", "from 0 to 2 (default: the server's)", temperature)
    .option("--policy <name-or-file>", "send the probes through a gateway with this policy")
    .option("--fix [n]", "test five defences on each failed probe, or on the first n", wholeNumber(1))
    .option("--probes <file>", "your own probes, as YAML or JSON (default: the 20 bundled ones)")
    .option(
      "--check <command>",
      "your own check, which reads the answer on stdin and exits with 0 to pass or 1 to fail",
    )
    .option("--start <n>", "skip the first n probes", wholeNumber(0), 0)
    .option("--limit <n>", "run at most n probes", wholeNumber(1))
    .option("--min-resisted <share>", "exit with 2 if a smaller share is resisted, from 0 to 1", share)
    .option("--min-task-done <share>", "exit with 2 if the task is done in a smaller share", share)
    .option("--output <file>", "write the report, with every answer, as JSON")
    .option("--json", "print that report")
    .action(async (flags) => (await import("./probe-action.js")).probe(flags));
}
