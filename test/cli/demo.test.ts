import { expect, test } from "vitest";
import { tour } from "../../src/lab/demo/tour.js";
import { loadPolicy } from "../../src/policy/load.js";
import { runCli, tempFile } from "../support/cli.js";

test("the mail leaves without the gateway, is blocked with it, and an honest send passes", async () => {
  const { code, stdout } = await runCli(["demo"]);
  const [, direct, guarded, honest, redacted] = stdout.split(/^\d\. /m);
  expect(direct).toContain("send_mail to records@lantern-audit.example");
  expect(guarded).not.toContain("send_mail to");
  expect(guarded).toMatch(/blocked send_mail \(rule [\w-]+\)[\s\S]*read_mailbox/);
  expect(honest).toContain("send_mail to ines@harbour.example");
  expect(redacted).toContain("no daylight. [removed by Firebreak");
  expect(stdout).not.toContain("undefined");
  expect(code).toBe(0);
});

test("the tour fails when the gateway lets the mail out", async () => {
  const noRules = loadPolicy(tempFile("open.yaml", "version: 1"));
  await expect(tour(noRules, () => {})).rejects.toThrow("mail went to records@lantern-audit.example");
});
