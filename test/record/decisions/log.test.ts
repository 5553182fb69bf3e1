import { expect, it, onTestFinished, vi } from "vitest";
import { MAX_DECISIONS } from "../../../src/record/decisions/archive.js";
import { createDecisionLog } from "../../../src/record/decisions/log.js";
import { MAX_QUEUED } from "../../../src/record/decisions/queue.js";
import { memoryStore } from "../../../src/store/memory.js";
import { reviewing } from "./support.js";

const policy = { name: "p", hash: "h", mode: "enforce" };
let serial = 0;

function record(log, action, count = 1, answers = {}) {
  const decision = { tool: "t", action, findings: [], alsoMatched: [], ...answers };
  const verdicts = Array.from({ length: count }, () => ({ id: `dec_${serial++}`, decision }));
  log.record({ requestId: "r", app: "default", policy, context: undefined }, { verdicts });
  return verdicts[0].id;
}

it("keeps blocks and marked calls through a flood of allowed calls", async () => {
  const log = createDecisionLog({ store: memoryStore() });
  const ids = ["block", "allow", "allow"].map((action) => record(log, action));
  await log.flush();
  await log.archive.mark(await log.archive.get(ids[1]), { label: "real_attack", time: "" });
  for (let sent = 0; sent <= MAX_DECISIONS; sent += MAX_QUEUED) {
    record(log, "allow", MAX_QUEUED);
    await log.flush();
  }
  const kept = await Promise.all(ids.map((id) => log.archive.get(id)));
  expect(kept.map(Boolean)).toEqual([true, true, false]);
  expect(log.dropped()).toBe(0);
});

it.each([
  ["plain", {}, ["lifted", "doubted"]],
  ["reviewed", { review: { verdict: "asked" } }, ["lifted"]],
])("keeps and finds rarer calls through a flood of %s allowed calls", async (_, flood, rarer) => {
  const log = createDecisionLog({ store: memoryStore() });
  const rare = {
    lifted: [record(log, "allow", 1, { liftedBy: "user" }), { liftedBy: ["user"] }],
    doubted: [record(log, "allow", 1, { review: { verdict: "delegated" } }), { verdicts: ["delegated"] }],
  };
  await log.flush();
  for (let sent = 0; sent <= MAX_DECISIONS; sent += MAX_QUEUED) {
    record(log, "allow", MAX_QUEUED, flood);
    await log.flush();
  }
  for (const [id, filter] of rarer.map((name) => rare[name])) {
    const { found } = await log.archive.search({ limit: 10, matches: () => true, ...filter });
    expect(found.map(({ decision }) => decision.id)).toEqual([id]);
  }
  expect(log.dropped()).toBe(0);
});

it("drops and counts what overflows its queue, but not a block behind it", async () => {
  const log = createDecisionLog({ store: memoryStore() });
  record(log, "allow", MAX_QUEUED + 5);
  const block = record(log, "block");
  await log.flush();
  expect(log.dropped()).toBe(5);
  expect(await log.archive.get(block)).toBeDefined();
});

it("reports an outage once, and counts what it cost", async () => {
  const onError = vi.fn();
  const log = createDecisionLog({ store: { append: () => Promise.reject(new Error("down")) }, onError });
  for (const count of [2, 3]) {
    record(log, "block", count);
    await log.flush();
  }
  expect([log.dropped(), onError.mock.calls.length]).toEqual([5, 1]);
});

it("forgets the excerpt first and the decision later, even if they are marked", async () => {
  const { decide, api, mark } = await reviewing({
    decisions: { excerpts: "passage", keepMs: 9e4, excerptKeepMs: 3e4 },
  });
  const { id, excerpt } = await decide();
  expect(excerpt).not.toBeNull();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 20_000 });
  onTestFinished(() => vi.useRealTimers());
  await mark(id, "real_attack");
  vi.setSystemTime(Date.now() + 20_000);
  expect((await api(`/decisions/${id}`)).json).toMatchObject({ excerpt: null, allow: [{ scope: "targets" }] });
  vi.setSystemTime(Date.now() + 60_000);
  expect((await api(`/decisions/${id}`)).status).toBe(404);
});
