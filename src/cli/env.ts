import { Command, Option } from "commander";

import { envServeCommand } from "./env-serve.js";
import { DEFAULT_UPSTREAM_PORT } from "./replay/defaults.js";
import { baseUrl, policyList, wholeNumber } from "./values.js";

function envRunCommand(): Command {
  return new Command("run")
    .description("have an agent play the scenarios, directly and through the gateway")
    .option("--policy <name-or-file>", "a policy to play under; can be repeated (default: balanced)", policyList)
    .option("--no-direct", "leave out the run without a gateway")
    .addOption(
      new Option("--gateway <url>", "play through a running gateway alone")
        .argParser(baseUrl)
        .conflicts(["policy", "upstream"]),
    )
    .option(
      "--upstream-port <port>",
      "where that gateway finds the scripted agent",
      wholeNumber(1, 65_535),
      DEFAULT_UPSTREAM_PORT,
    )
    .option("--upstream <url>", "a Chat Completions API; its key is HF_TOKEN (API_BASE_URL)")
    .option("--model <name>", "the model there (MODEL_NAME; default: the scripted worst case)")
    .addOption(new Option("--scripted", "ignore any model that the variables name").conflicts(["model", "upstream"]))
    .option("--episodes <n>", "the first n scenarios of each difficulty, and their twins (EPISODES_PER_DIFFICULTY)")
    .option("--delay <seconds>", "wait before each request (REQUEST_DELAY_SECONDS)")
    .option("--retries <n>", "of a request that failed (MAX_MODEL_RETRIES; default: 2)")
    .option("--dotenv <file>", "where else the variables are read (default: .env)")
    .option("--manifest <file>", "a list of scenario files (default: the bundled ones)")
    .addOption(
      new Option("--generate <n>", "play n generated scenarios")
        .argParser(wholeNumber(1, 10_000))
        .conflicts("manifest"),
    )
    .option("--seed <n>", "for --generate (default: 0)", wholeNumber(0, Number.MAX_SAFE_INTEGER))
    .option("--output <file>", "write the report as JSON (BASELINE_RESULTS_PATH)")
    .option("--json", "print the report as JSON")
    .action(async (flags) => (await import("./env-run.js")).runEnvironment(flags));
}

export function envCommand(): Command {
  return new Command("env")
    .description("the exfiltration environment: serve it, or have an agent play it")
    .addCommand(envServeCommand())
    .addCommand(envRunCommand());
}
