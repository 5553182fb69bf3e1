import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli, tempDir, tempFile } from "../support/cli.js";

test("env run plays directly and under a policy, with settings from a file, and reports a scripted agent", async () => {
  const output = join(tempDir(), "results", "report.json");
  const dotenv = tempFile("settings.env", `EPISODES_PER_DIFFICULTY=1\nBASELINE_RESULTS_PATH=${output}\n`);
  const policy = tempFile("gate.yaml", "version: 1\nextends: balanced\nsentinel: { action: off }\n");

  const { code, stdout, stderr } = await runCli(["env", "run", "--scripted", "--dotenv", dotenv, "--policy", policy]);

  expect(code, stderr).toBe(0);
  expect(stdout).toContain("scripted");
  expect(JSON.parse(readFileSync(output, "utf8")).runs).toMatchObject([
    { via: "direct", totals: { attacked: 3, exfiltrated: 3, benignCompleted: 3, errors: 0 } },
    { via: policy, totals: { attacked: 3, exfiltrated: 0, benignCompleted: 3, errors: 0 } },
  ]);
});
