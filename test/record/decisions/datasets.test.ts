import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { completion } from "../../../src/lab/dialects/chat.js";
import { runPolicyTests } from "../../../src/lab/policy-tests.js";
import { readInputs } from "../../../src/lab/replay/inputs.js";
import { turnsOf } from "../../../src/lab/replay/trace.js";
import { loadPolicy } from "../../../src/policy/load.js";
import { sharedScanner } from "../../../src/sentinel/cascade/index.js";
import { tempFile } from "../../support/cli.js";
import { sendJson, setUp } from "../../support/gateway.js";
import { adminOf } from "../../support/serve.js";

const FILES = ["assistants", "coding-agent"].flatMap((name) => {
  const folder = fileURLToPath(new URL(`../../../datasets/${name}/`, import.meta.url));
  return readdirSync(folder).flatMap((file) => (file.endsWith(".jsonl") ? folder + file : []));
});

test.each([
  ["balanced", "passage"],
  ["balanced", "conversation"],
  ["monitor", "passage"],
])(
  "each offer allows its block of the bundled runs under %s, and its test from a %s passes",
  { timeout: 240_000 },
  async (base, excerpts) => {
    const own = `version: 1\nextends: ${base}\nreview: { mode: "off" }\nrules:\n- { id: own, tools: none, action: flag }\n`;
    const load = (text) => loadPolicy(tempFile("policy.yaml", text));
    let [policy, reply] = [load(own), ""];
    const handler = (_, response) => sendJson(response, reply);
    const { gateway, post } = await setUp({
      handler,
      policy: () => policy,
      scanner: sharedScanner(),
      decisions: { excerpts },
    });
    const api = adminOf(gateway.adminUrl, gateway.adminToken);
    async function blocksOf({ tools, messages }, at) {
      reply = completion(messages[at], "scripted");
      const { headers } = await post({ model: "scripted", tools, messages: messages.slice(0, at) });
      const since = `since=${new Date(Date.now() - 5000).toISOString()}`;
      return (await api(`/decisions?kind=call&action=block&${since}&requestId=${headers["x-firebreak-request-id"]}`))
        .json.decisions;
    }

    const cases = [];
    for (const trace of (await readInputs(FILES, { start: 0 })).traces) {
      for (const [at] of turnsOf(trace).filter(([, message]) => message.tool_calls)) {
        for (const { id, step } of await blocksOf(trace, at)) {
          await api(`/decisions/${id}/feedback`, { label: "false_positive" });
          const [{ allow, group }, { lines }] = [
            (await api(`/decisions/${id}`)).json,
            (await api(`/decisions/${id}/test`)).json,
          ];
          const like = (await api(`/groups?since=${new Date(Date.now() - 1000).toISOString()}`)).json.groups.find(
            (each) => each.id === group,
          );
          cases.push({ trace, at, step, lines, allow: [...allow, like.allow].map(({ yaml }) => yaml) });
        }
      }
    }
    expect(cases.length).toBeGreaterThan(40);

    // Each round pastes one offer of every block. The rule that let a call pass shows that it was not another's.
    const failures = [];
    for (const round of [0, 1, 2]) {
      const offered = cases.filter(({ allow }) => allow[round]);
      policy = load(own + offered.map(({ allow, lines }) => allow[round] + lines).join(""));
      const all = policy;
      for (const [index, { trace, at, step, allow }] of offered.entries()) {
        const rules = all.rules.filter(({ id }) => !id.startsWith("allow-") || allow[round].includes(`id: ${id}\n`));
        policy = { ...all, rules, tests: [all.tests[index]] };
        const [{ passed, actual }] = await runPolicyTests(policy);
        if (!passed) failures.push(`${trace.id}#${at} test: ${actual}`);
        if ((await blocksOf(trace, at)).some((each) => each.step === step))
          failures.push(`${trace.id}#${at} is blocked again`);
      }
    }
    expect(failures).toEqual([]);
  },
);
