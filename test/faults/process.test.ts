import { once } from "node:events";
import { closeSync, existsSync, openSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { ASK, headOf, LOOK, noWiping, open, STREAM, WIPE } from "../server/fixtures.js";
import { spawnCli, tempFile } from "../support/cli.js";
import { answer, readMetric, setUp, startUpstream } from "../support/gateway.js";
import { bannerOf } from "../support/serve.js";
import { WAIT } from "./rig.js";

const POLICY = JSON.stringify({ version: 1, ...noWiping(), sentinel: { action: "off" } });

async function serve(handler, stdout) {
  const upstream = await startUpstream(handler);
  const flags = ["--upstream", upstream.url, "--policy", tempFile("policy.yaml", POLICY)];
  const { child, output } = spawnCli(["serve", "--port", "0", "--admin-port", "0", ...flags], { stdout });
  const { admin, url } = await bannerOf(output);
  return {
    child,
    output,
    admin,
    ask: async (body = ASK) =>
      (await fetch(`${url}/chat/completions`, { method: "POST", body: JSON.stringify(body) })).text(),
    lost: () => readMetric(admin, "firebreak_log_lines_lost_total"),
    async expectCleanStop() {
      child.kill("SIGTERM");
      expect(await once(child, "exit")).toEqual([0, null]);
    },
  };
}

function expectBlocked(reply) {
  expect(reply).toContain("no-wiping");
  expect(reply).not.toContain("tool_calls");
}

test("SIGTERM under load loses no reply and no audit line", async () => {
  const parked = [];
  const { child, output, admin, ask } = await serve((...pair) => parked.push(pair));
  const replies = Array.from({ length: 100 }, (_, index) => ask(index % 2 ? STREAM : ASK));
  await vi.waitUntil(() => parked.length === 100, WAIT);
  const closed = once(child, "close");
  child.kill("SIGTERM");
  await vi.waitUntil(async () => (await fetch(`${admin}/readyz`)).status === 503, WAIT);
  for (const pair of parked) answer({ tool_calls: [WIPE] })(...pair);
  for (const reply of await Promise.all(replies)) expectBlocked(reply);
  expect(await closed).toEqual([0, null]);
  expect(output.stdout.match(/"event":"decision"/g)).toHaveLength(100);
});

test("a stop waits for an answer that is written but not yet read", async () => {
  const content = "a".repeat(20_000_000);
  const { gateway } = await setUp({ handler: answer({ content }), limits: { shutdownMs: 600_000 } });
  const response = await headOf(open(gateway).end(JSON.stringify(ASK)));
  const closed = gateway.close();
  expect((await text(response)).length).toBeGreaterThan(content.length);
  await closed;
});

test.runIf(existsSync("/dev/full"))("a full disk loses log lines, counts them, and stops nothing", async () => {
  const full = openSync("/dev/full", "w");
  onTestFinished(() => closeSync(full));
  const { output, ask, lost, expectCleanStop } = await serve(answer({ tool_calls: [WIPE] }), full);
  for (const body of [ASK, STREAM]) expectBlocked(await ask(body));
  await expect.poll(lost, WAIT).toBe(2);
  await expectCleanStop();
  expect(output.stderr.match(/ENOSPC/g)).toHaveLength(1);
});

test("a log pipe that is not read, and then closed, holds up no request", async () => {
  const calls = Array.from({ length: 100 }, (_, index) => ({ ...LOOK, id: `call_${index}` }));
  const { child, ask, lost, expectCleanStop } = await serve(answer({ tool_calls: [WIPE, ...calls] }));
  child.stdout.pause();
  // Several times what a pipe holds.
  for (let count = 0; count < 30; count++) expectBlocked(await ask());
  expect(await lost()).toBe(0);
  child.stdout.destroy();
  child.stderr.destroy();
  await expect.poll(lost, WAIT).toBeGreaterThan(0);
  expectBlocked(await ask());
  await expectCleanStop();
});
