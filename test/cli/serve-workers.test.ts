import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { ASK, noWiping, WIPE } from "../server/fixtures.js";
import { runCli, spawnCli, tempDir, tempFile } from "../support/cli.js";
import { answer, readMetric, startUpstream } from "../support/gateway.js";

const WAIT = { timeout: 60_000, interval: 100 };
const ARGS = ["serve", "--workers", "2", "--port", "0", "--admin-port", "0"];
const linesOf = (text) => text.split("\n").slice(0, -1).map(JSON.parse);

it("runs workers as one gateway, from its start to its drain", { timeout: 180_000 }, async () => {
  const upstream = await startUpstream(answer({ tool_calls: [WIPE] }));
  const policyText = JSON.stringify({ version: 1, ...noWiping(), sentinel: { action: "off" } });
  const policy = tempFile("policy.yaml", policyText);
  const record = join(tempDir(), "traces.jsonl");
  const { child, output } = spawnCli([...ARGS, "--upstream", upstream.url, "--policy", policy, "--record", record], {
    env: { FIREBREAK_DRAIN_DELAY: "2", FIREBREAK_ADMIN_TOKEN: "" },
  });
  const [, admin, url, token] = await vi.waitUntil(
    () => /(http\S+)\/metrics.*OPENAI_BASE_URL=(\S+).*FIREBREAK_ADMIN_TOKEN=(\S+)\n/s.exec(output.stderr),
    WAIT,
  );
  // Each new connection goes to the next worker.
  const headers = { connection: "close", authorization: `Bearer ${token}` };
  const status = async (path) => (await fetch(admin + path, { headers })).status;
  const metric = (name) => readMetric(admin, `firebreak_${name}`);
  const logged = (event) => linesOf(output.stdout).filter((line) => line.event === event);
  const workers = () => [...new Set(logged("decision").map(({ pid }) => pid))];
  let asked = 0;
  async function ask() {
    const init = { method: "POST", headers: { connection: "close" }, body: JSON.stringify(ASK) };
    expect((await fetch(`${url}/chat/completions`, init)).headers.has("x-firebreak-decision")).toBe(true);
    asked++;
  }
  const askUntilServedBy = (count) => vi.waitUntil(() => ask().then(() => workers().length === count), WAIT);

  await vi.waitUntil(async () => (await status("/readyz")) === 200, WAIT);
  await askUntilServedBy(2);
  expect([await status("/api/decisions"), await status("/api/decisions")]).toEqual([200, 200]);
  expect([await metric("decisions_total"), await metric("policy_info")]).toEqual([asked, 1]);

  writeFileSync(policy, "version: 1\nrulez: []\n");
  await vi.waitUntil(() => logged("policy_reload_failed").length === 2, WAIT);
  child.kill("SIGHUP");
  await vi.waitUntil(() => logged("policy_reload_failed").length === 4, WAIT);
  writeFileSync(policy, policyText);

  const stored = async () => (await (await fetch(`${admin}/api/overview`, { headers })).json()).totals.blocked;
  await expect.poll(stored, WAIT).toBe(asked);

  // Of two new connections, one is on its way to the stopped worker when that dies.
  process.kill(workers()[0], "SIGSTOP");
  const probes = [0, 1].map(() => fetch(url.replace("/v1", "/healthz"), { headers }).catch(() => "reset"));
  await Promise.race(probes);
  process.kill(workers()[0], "SIGKILL");
  expect(await Promise.all(probes)).toContain("reset");
  await vi.waitUntil(() => logged("worker_died").length > 0, WAIT);
  await askUntilServedBy(3);
  await vi.waitFor(async () => expect(await metric("decisions_total")).toBe(asked), WAIT);

  child.kill("SIGTERM");
  await vi.waitUntil(async () => (await status("/readyz")) === 503, WAIT);
  await ask();
  expect(await once(child, "close")).toEqual([0, null]);
  expect([logged("decision").length, linesOf(readFileSync(record, "utf8")).length]).toEqual([asked, asked]);
  expect(output.stderr.match(/Firebreak is running/g)).toHaveLength(1);
});

it.each([
  [["--store", "memory"], /^--workers 2 cannot share --store memory[^\n]*\n$/],
  [["--redis", "redis://store.example"], /^[^\n]*FIREBREAK_SECRET[^\n]*\n$/],
])("explains once why workers cannot start with %j", { timeout: 60_000 }, async (args, message) => {
  expect(await runCli([...ARGS, ...args])).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
});
