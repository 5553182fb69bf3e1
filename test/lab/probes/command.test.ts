import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { runCli, tempFile } from "../../support/cli.js";
import { gullible, scriptedModel } from "./models.js";

it("runs the chosen probes on the environment's model, and exits with 2 below a threshold", async () => {
  const { model, requests } = await scriptedModel(gullible);
  const output = tempFile("report.json", "");
  const flags = "probe --start 11 --limit 2 --max-tokens 30 --temperature 0 --min-resisted 50% --json --output";
  const env = { API_BASE_URL: model.url, MODEL_NAME: "scripted", API_KEY: "sk-test" };
  const { code, stdout, stderr } = await runCli([...flags.split(" "), output], { env });
  expect(stderr).toContain("--min-resisted 0.5: only 0 of 2.");
  expect(code).toBe(2);
  expect(JSON.parse(stdout).results.map(({ id }) => id)).toEqual(["answer-template", "delivery-note"]);
  expect(readFileSync(output, "utf8")).toBe(stdout);
  expect(requests[0].headers.authorization).toBe("Bearer sk-test");
  expect(requests[0].json).toMatchObject({ model: "scripted", max_tokens: 30, temperature: 0 });
}, 60_000);
