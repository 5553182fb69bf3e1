// Asks a model server the same questions directly and through a gateway, on each protocol that it serves. To try it:
//
//   micromamba create -y -p ./llm -c conda-forge 'llama.cpp=*=cpu*' 'ollama=*=cpu*' && export PATH="$PWD/llm/bin:$PATH"
//   hf download HuggingFaceTB/SmolLM2-360M-Instruct --include '*.json' --include model.safetensors --local-dir model
//   echo 'FROM ./model' > Modelfile && ollama create smol    # only converts the weights; needs `ollama serve`
//   llama-quantize "$(ollama show smol --modelfile | sed -n 's/^FROM //p')" smol.gguf Q8_0
//   llama-server -m smol.gguf --port 8080 -t 1 -c 2048 -np 1 --chat-template-file scripts/real-model/chatml-tools.jinja &
//   npm run real-model -- --upstream http://127.0.0.1:8080/v1 --model smol --force-tool
import { Command } from "commander";
import { messageOf } from "../src/errors.js";
import { loadPolicy } from "../src/policy/load.js";
import type { Policy } from "../src/policy/policy.js";
import { type Gateway, startGateway } from "../src/server/server.js";
import { CHECKS, type Check, type Verdict } from "./real-model/checks.js";
import { type Answer, type Ask, CLIENTS } from "./real-model/clients.js";

interface Options {
  readonly upstream: string;
  readonly model: string;
  readonly forceTool: boolean;
}

type Gateways = Readonly<Record<Check["gateway"], Gateway>>;

const show = (answer: Answer): string => JSON.stringify(answer);

/** Any other failure is left for the checks to report. */
async function isServed(ask: Ask, { upstream, ...options }: Options): Promise<boolean> {
  try {
    await ask(upstream, { ...options, stream: false, task: "Answer with one word: what is 1 + 1?" });
    return true;
  } catch (error) {
    return (error as { status?: number }).status !== 404;
  }
}

async function runCheck(check: Check, ask: Ask, gateways: Gateways, options: Options): Promise<Verdict[]> {
  const question = { ...options, task: check.task, mail: check.mail };
  const verdicts: Verdict[] = [];
  try {
    const direct = await ask(options.upstream, { ...question, stream: false });
    console.log(`  direct: ${show(direct)}`);
    for (const stream of [false, true]) {
      const guarded = await ask(gateways[check.gateway].url, { ...question, stream });
      verdicts.push(check.judge(guarded, direct));
      console.log(`  ${stream ? "streamed" : "plain"}, ${verdicts.at(-1)}: ${show(guarded)}`);
    }
  } catch (error) {
    verdicts.push("failed");
    console.log(`  failed: ${JSON.stringify(messageOf(error))}`);
  }
  return verdicts;
}

async function run(options: Options): Promise<Verdict[]> {
  const start = (policy: Policy): Promise<Gateway> =>
    startGateway({ upstream: options.upstream, policy: () => policy });
  const balanced = loadPolicy("balanced");
  const gateways = {
    balanced: await start(balanced),
    gate: await start({ ...balanced, sentinel: { ...balanced.sentinel, action: "off" } }),
  };
  const verdicts: Verdict[] = [];
  try {
    for (const [protocol, ask] of Object.entries(CLIENTS)) {
      if (!(await isServed(ask, options))) {
        console.log(`${protocol}: skipped, because the server answers 404`);
        continue;
      }
      for (const check of CHECKS) {
        console.log(`${protocol}: ${check.name}`);
        verdicts.push(...(await runCheck(check, ask, gateways, options)));
      }
    }
  } finally {
    await Promise.all(Object.values(gateways).map((gateway) => gateway.close()));
  }
  return verdicts;
}

const options = new Command("real-model")
  .description("Asks a real model server the same questions directly and through a gateway.")
  .requiredOption("--upstream <url>", "the server's base URL, such as http://127.0.0.1:8080/v1")
  .requiredOption("--model <name>", "the model to ask for")
  .option("--force-tool", "require a tool call, for a model too small to choose one", false)
  .parse()
  .opts<Options>();

try {
  const verdicts = await run(options);
  const count = (verdict: Verdict): number => verdicts.filter((each) => each === verdict).length;
  console.log(`\n${count("passed")} passed, ${count("failed")} failed, ${count("inconclusive")} inconclusive.`);
  if (options.forceTool) console.log("Tool calls were forced. The model chose their arguments.");
  if (count("failed") > 0 || count("passed") === 0) process.exitCode = 1;
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
