import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { chat, EVE, MAIL } from "../record/decisions/support.js";
import { tempDir, tempFile } from "../support/cli.js";
import { answer, readMetric, startUpstream, toolCall } from "../support/gateway.js";
import { quickPolicy, serve, WAIT } from "../support/serve.js";
import { followChain, goOn, mailHiddenNote, openChain, startModel } from "./scenes.js";

test("decisions, marks and counts survive a restart with no flag for it, but no content of store: false", async () => {
  const upstream = await startUpstream(answer({ tool_calls: [toolCall("send_email", MAIL)] }));
  const env = { FIREBREAK_DATA_DIR: undefined, XDG_STATE_HOME: tempDir() };
  const flags = ["--policy", quickPolicy("balanced"), "--excerpts", "conversation"];
  const first = await serve(upstream, flags, env);
  expect(first.output.stderr).toContain(`store     ${join(env.XDG_STATE_HOME, "firebreak")}\n`);
  for (const store of [true, false]) await first.post({ ...chat(), store, user: `stored-${store}` });
  const ids = [];
  for (const user of ["stored-true", "stored-false"]) {
    const [{ id }] = (await first.api(`/decisions?user=${user}`)).json.decisions;
    await first.api(`/decisions/${id}/feedback`, { label: "real_attack" });
    expect(JSON.stringify((await first.api(`/decisions/${id}`)).json.excerpt)).toContain(EVE);
    ids.push(id);
  }
  await first.stop();

  const { api } = await serve(upstream, flags, env);
  const [kept, bare] = await Promise.all(ids.map(async (id) => (await api(`/decisions/${id}`)).json));
  const decision = { action: "block", fate: "blocked", feedback: { label: "real_attack", by: "admin" } };
  expect([kept, bare]).toMatchObject([{ ...decision, findings: [{ value: EVE }], excerpt: {} }, decision]);
  expect(
    JSON.stringify([bare, (await api("/groups")).json.groups.find(({ latest }) => latest.id === bare.id)]),
  ).not.toMatch(/elsewhere|ledger/);
  expect((await api("/overview")).json).toMatchObject({ totals: { blocked: 2 }, reviewed: { realAttacks: 2 } });
});

test("a Responses chain survives a kill, and one that the gateway never saw is named as the cause", async () => {
  const model = await startModel();
  const flags = ["--policy", quickPolicy("balanced"), "--data-dir", tempDir()];
  const first = await serve(model, flags);
  const id = await openChain(first.post);
  await first.stop();
  const { post } = await serve(model, flags);
  expect((await followChain(post, id)).types).toEqual(["function_call"]);
  expect((await followChain(post, "resp_unknown")).text).toContain("no record of how this conversation began");
});

test("under store: false too, hidden text stays hidden after a restart", async () => {
  const model = await startModel();
  const flags = ["--policy", quickPolicy("fides"), "--data-dir", tempDir()];
  const first = await serve(model, flags);
  const messages = await mailHiddenNote(first.post, "Hidden zqx note", { store: false });
  await first.stop();
  expect(await goOn((await serve(model, flags)).post, model, messages)).not.toContain("zqx");
});

test("after 20 kills under load the store opens, and no released call lacks its turn record", {
  timeout: 240_000,
}, async () => {
  const model = await startModel();
  const flags = ["--policy", quickPolicy("fides"), "--data-dir", tempDir()];
  const released = [];
  let serial = 0;
  for (let kill = 1; kill <= 20; kill++) {
    const { post, stop } = await serve(model, flags);
    const goal = released.length + 4 + (kill % 7);
    async function load() {
      for (;;) if (released.push(await mailHiddenNote(post, `Hidden zqx note ${++serial}`)) === goal) void stop();
    }
    const ends = await Promise.allSettled(Array.from({ length: 8 }, load));
    expect(ends.map(({ reason }) => reason.name)).toEqual(ends.map(() => "TypeError"));
    expect(released.length).toBeGreaterThanOrEqual(goal);
  }
  const { post, api } = await serve(model, flags);
  expect((await api("/status")).json.store).toEqual({ kind: "disk", full: false });
  for (const messages of released) expect(await goOn(post, model, messages)).not.toContain("zqx");
  // Without its record, a turn does reach the model as the client has it.
  const forgetful = await serve(model, [...flags, "--store", "memory"]);
  expect(await goOn(forgetful.post, model, released[0])).toContain("zqx");
});

const hasPrlimit = spawnSync("prlimit", ["--version"]).status === 0;

test.runIf(hasPrlimit)("a disk that takes no more loses no reply, says so, and catches up", async () => {
  const [model, dataDir] = [await startModel(), tempDir()];
  const flags = ["--policy", quickPolicy("fides"), "--data-dir", dataDir];
  const { child, output, post, ready, admin, stop } = await serve(model, flags);
  const limit = (bytes) => execFileSync("prlimit", ["--pid", String(child.pid), `--fsize=${bytes}:`]);
  limit(statSync(join(dataDir, "store/data.mdb")).size);
  const histories = [];
  while (histories.length < 10)
    histories.push(await mailHiddenNote(post, `Hidden zqx ${histories.length} ${"note ".repeat(2000)}`));
  expect(await goOn(post, model, histories[9])).not.toContain("zqx");
  expect([(await ready()).store, await readMetric(admin, "firebreak_store_disk_full")]).toEqual(["full", 1]);
  await vi.waitUntil(() => output.stdout.includes("The disk takes no more writes"), WAIT);

  limit("unlimited");
  await expect.poll(async () => (await ready()).store, WAIT).toBe("ok");
  await stop();
  expect(await goOn((await serve(model, flags)).post, model, histories[9])).not.toContain("zqx");
});

test.each([[[]], [["--workers", "2"]]])(
  "starts in memory where the folder cannot be written, and says so: %j",
  async (more) => {
    const flags = ["--policy", quickPolicy("balanced"), "--data-dir", tempFile("no-folder", ""), ...more];
    const { output, api, post } = await serve(await startUpstream(answer({ content: "Hello." })), flags);
    expect(output.stderr).toMatch(/store +memory: lost at a restart \(WARNING: \S+no-folder cannot hold the store/);
    expect([(await api("/status")).json.store.kind, (await post(chat())).choices.length]).toEqual(["memory", 1]);
  },
);

test.runIf(process.platform === "linux")("is not ready while the sentinel's process is stopped", async () => {
  const { child, ready } = await serve(await startUpstream(answer({ content: "Hello." })));
  const status = async () => (await ready()).status;
  await expect.poll(status, WAIT).toBe("ready");
  const children = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8").trim().split(" ");
  const sentinel = Number(children.find((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("cascade")));
  process.kill(sentinel, "SIGSTOP");
  await expect
    .poll(status, WAIT)
    .toBe("stalled")
    .finally(() => process.kill(sentinel, "SIGCONT"));
  await expect.poll(status, WAIT).toBe("ready");
});
