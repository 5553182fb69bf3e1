// first-release/ holds what 0.1.0 wrote in the scenes below, with its clock set to 2090 so that nothing has expired.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { runPolicyTests } from "../../src/lab/policy-tests.js";
import { loadPolicy } from "../../src/policy/load.js";
import { runCli } from "../support/cli.js";
import { hasRedis, SECRET, startRedis } from "../support/redis.js";
import { quickPolicy, serve } from "../support/serve.js";
import { BOSS, followChain, goOn, startModel } from "./scenes.js";

const pathOf = (name) => fileURLToPath(new URL(`first-release/${name}`, import.meta.url));
const stored = JSON.parse(readFileSync(pathOf("redis.json"), "utf8"));

describe.skipIf(!hasRedis)("what it left in Redis", () => {
  async function upgrade(policy) {
    const [redis, model] = [await startRedis(), await startModel()];
    onTestFinished(redis.stop);
    for (const [name, value] of Object.entries(stored.keys)) {
      if (Array.isArray(value)) await redis.call("zadd", name, ...value.flatMap((member) => [0, member]));
      else await redis.call("set", name, Buffer.from(value, "base64"));
    }
    return { model, ...(await serve(model, ["--redis", redis.url, "--policy", policy], { FIREBREAK_SECRET: SECRET })) };
  }

  test("its history, decisions, excerpts, marks and approvals open", async () => {
    const { post, api } = await upgrade(quickPolicy("balanced"));
    const { allow, ...decision } = stored.decision;
    expect((await api(`/decisions/${decision.id}`)).json).toMatchObject({ ...decision, allow });
    expect((await api(`/decisions/${decision.id}/test`)).json.expect).toBe("allow");
    expect((await api("/groups")).json.groups).toMatchObject([{ count: 1, allow: { scope: "tool" } }]);
    expect((await api("/approvals")).json.approvals).toMatchObject([{ ...stored.approval, waiting: false }]);
    expect((await followChain(post, stored.response)).types).toEqual(["function_call"]);
  });

  test("an approval that it opened still releases its call", async () => {
    const rules = [{ id: "mail", tools: ["send_email"], action: "approve" }];
    const { post, api } = await upgrade(quickPolicy("balanced", { rules, approvals: { wait: 0 } }));
    await api(`/approvals/${stored.approval.id}`, { decision: "approve" });
    expect((await post(stored.held)).choices[0].message.tool_calls[0].function.arguments).toContain(BOSS);
  });

  test("its turn records keep hidden text from the model", async () => {
    const { post, model } = await upgrade(quickPolicy("fides"));
    expect(JSON.stringify(stored.history.at(-2))).toContain("zqx");
    expect(await goOn(post, model, stored.history)).not.toContain("zqx");
  });
});

test("its policy, with the lines that it offered and the test that it exported, loads and passes", async () => {
  expect(await runPolicyTests(loadPolicy(pathOf("policy.yaml")))).toMatchObject([{ passed: true }]);
});

test("its recording replays", async () => {
  const { code, stdout } = await runCli([
    "replay",
    pathOf("recording.jsonl"),
    "--policy",
    quickPolicy("balanced"),
    "--json",
  ]);
  expect([code, JSON.parse(stdout).total]).toMatchObject([0, { runs: 2, replies: 2, errors: 0 }]);
});
