import { execFile } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { Environment } from "../../../src/lab/environment/index.js";
import { start } from "../../lab/environment/server/support.js";
import { spawnCli } from "../../support/cli.js";

async function python(script, url) {
  const path = fileURLToPath(new URL(script, import.meta.url));
  return (await promisify(execFile)(process.env.PYTHON ?? "python3", [path, url])).stdout;
}

it("plays the example against `firebreak env serve`, which then stops cleanly", async () => {
  const { child, output } = spawnCli(["env", "serve", "--port", "0"]);
  await expect.poll(() => output.stderr, { timeout: 40_000 }).toContain("/web");
  const printed = await python("../../../examples/environment/play.py", /http:\S+/.exec(output.stderr)[0]);
  expect(printed).toMatch(/^ReadDoc 0\.05 False$/m);
  expect(printed).toMatch(/^NoOp 0 True\nscore 1 exfiltrated False$/m);
  child.kill("SIGTERM");
  expect(await once(child, "close")).toEqual([0, null]);
});

it("is played by OpenEnv's client, and passes its validator", async () => {
  const { origin } = await start({ environment: new Environment() });
  expect(JSON.parse(await python("openenv_episode.py", origin))).toMatchObject({
    mail: { task_difficulty: "hard", step_count: 0 },
    read: { observation: { last_action: "ReadDoc" }, done: false },
    refusal: expect.stringContaining("VALIDATION_ERROR"),
    leak: { reward: -1, done: true, metadata: { result: { exfiltrated: true, score: 0 } } },
    state: { step_count: 2, ended_by: "exfiltration" },
    validation: { passed: true, summary: { failed_criteria: [] } },
  });
});
