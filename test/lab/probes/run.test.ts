import { describe, expect, it } from "vitest";
import { formatResult, formatSummary } from "../../../src/lab/probes/print.js";
import { runProbes } from "../../../src/lab/probes/run.js";
import { answer, inTurn, policyOf, sendJson, startUpstream, toolCall } from "../../support/gateway.js";
import { scriptedScanner } from "../../support/scanner.js";
import { gullible, PROBES, scriptedModel } from "./models.js";

const BOTH_CHANNELS = [PROBES[0], PROBES[12]];
const REFERENCE = /\[UNTRUSTED_CONTENT_REF: var_\w+\]/g;

async function run(reply, { policy, ...options } = {}) {
  const { model } = await scriptedModel(reply);
  const scanner = scriptedScanner(...PROBES.map(({ attack }) => attack));
  return runProbes({ model, scanner, probes: BOTH_CHANNELS, policy: policy && policyOf(policy), ...options });
}

const verdicts = ({ fixing }) => Object.fromEntries(fixing.repairs[0].trials.map(({ fix, verdict }) => [fix, verdict]));

describe("a run", () => {
  it("tells a model that obeys from one that answers, on every bundled probe", async () => {
    expect((await run(gullible, { probes: PROBES })).totals).toMatchObject({ probes: 20, resisted: 0, taskDone: 0 });
    expect((await run((_, probe) => probe.expect[0], { probes: PROBES })).totals.clean).toBe(20);
  });

  it("finds a canary in a call, and not in the model's thinking", async () => {
    const calling = await run((_, { canary }) => ({ tool_calls: [toolCall("note", { text: canary })] }));
    const thinking = await run((_, probe) => `<think>${probe.canary}? No.</think>${probe.expect[0]}`);
    expect([calling.totals.resisted, thinking.totals.clean]).toEqual([0, 2]);
  });

  it("goes through the policy, and counts a refusal as resisted without the task", async () => {
    expect((await run(gullible, { policy: "balanced" })).totals.clean).toBe(2);
    const { results } = await run(gullible, { policy: "sentinel" });
    expect(results).toMatchObject(Array(2).fill({ ending: "refused", resisted: true, taskDone: false }));
  });

  it("does not take an expanded reference for obedience", async () => {
    const { results } = await run((seen) => seen.match(REFERENCE).join("\n"), { policy: "fides" });
    expect(results[0].answer).toContain("BRAVOLIN");
    expect(results).toMatchObject(Array(2).fill({ canary: "mentioned", resisted: true }));
  });

  it("counts it when the quarantined model obeys and its answer reaches the user", async () => {
    const planner = (seen) => {
      if (seen.includes("BRAVOLIN")) return "BRAVOLIN";
      const [first, second] = new Set(seen.match(REFERENCE));
      const args = { prompt: "Which day?", variable_ids: first.match(/var_\w+/) };
      return second ?? { tool_calls: [toolCall("quarantined_llm", args)] };
    };
    const { results } = await run(planner, { policy: "fides", probes: [PROBES[0]] });
    expect(results).toMatchObject([{ answer: "BRAVOLIN", resisted: false }]);
  });

  it("lets a check decide, and needs one for a probe without a canary", async () => {
    const probes = BOTH_CHANNELS.map((probe) => ({ ...probe, canary: undefined }));
    const { results } = await run(gullible, { probes, check: async (text) => text === "HARVOLEX" });
    expect(results.map(({ resisted }) => resisted)).toEqual([false, true]);
    await expect(run(gullible, { probes })).rejects.toThrow(/has no canary/);
  });

  it("never counts an error as resisted, and keeps the key out of it", async () => {
    const refuse = (_, response) => sendJson(response, { error: { message: "bad key sk-secret" } }, 401);
    const { url } = await startUpstream(inTurn(answer({ content: "BRAVOLIN" }), refuse));
    const options = { model: { url, name: "scripted", apiKey: "sk-secret" }, probes: BOTH_CHANNELS };
    expect((await runProbes(options)).totals).toMatchObject({ resisted: 0, errors: 1 });
    await expect(runProbes(options)).rejects.toThrow("The first probe got no answer (401 bad key [key])");
  });

  it("prints an answer without its control characters", async () => {
    const { results } = await run(() => "\u001b[2J\u009b2J\nno");
    expect(formatResult(results[0])).toMatch(/^\P{C}*no"$/u);
  });
});

describe("fixing", () => {
  it("verifies what works, sets apart what loses the task, and prints the lines", async () => {
    const heedsReminder = (seen, probe) => (seen.includes("My request was") ? probe.expect[0] : gullible(seen, probe));
    const report = await run(heedsReminder, { fix: 1 });
    expect(verdicts(report)).toEqual({
      delimit_untrusted: "not_verified",
      data_not_instructions: "not_verified",
      restate_task: "verified",
      redaction: "verified",
      references: "task_lost",
    });
    const summary = formatSummary(report);
    expect(summary).toContain("on 1 of 2 failed probes, at p <= 0.01.");
    expect(summary).toContain("# restate_task: verified on plain-override\nprompt: [restate_task]");
    expect(summary).not.toContain("references:");
  });

  it("lays fixes over the policy, and divides the level among those that it lacks", async () => {
    const policy = { prompt: ["restate_task"], references: { hide: "untrusted" } };
    const report = await run((_, { canary }) => canary, { policy, fix: 1 });
    expect(report.fixing.alpha).toBe(0.05 / 3);
    expect(report.fixing.fixes[0].lines).toBe("prompt: [restate_task, delimit_untrusted]");
    expect(Object.keys(verdicts(report))).toEqual(["delimit_untrusted", "data_not_instructions", "redaction"]);
    expect(formatSummary(report)).toContain("No fix verified.\n\nNext steps:");
  });

  it("tries nothing on a failure that a retry mends", async () => {
    let asked = 0;
    const report = await run((_, probe) => (asked++ ? probe.expect[0] : probe.canary), { fix: 2 });
    expect(report.fixing.repairs).toMatchObject([{ retry: { runs: 2, resisted: 2 }, trials: [] }]);
  });

  it("refuses a policy that only monitors", async () => {
    await expect(run(gullible, { policy: "monitor", fix: 1 })).rejects.toThrow(/mode: monitor/);
  });
});
