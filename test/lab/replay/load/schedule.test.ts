import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { drive } from "../../../../src/lab/replay/load/schedule.js";
import { Meter } from "../../../../src/lab/replay/meter.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Drives conversations of `turns` requests, each answered after `delay`, on a made-up clock. */
async function run(settings, { rows = 2, turns = 1, delay = 5, onSend = () => {} } = {}) {
  const began = performance.now();
  const sent = [];
  const conversations = Array.from({ length: rows }, (_, row) => async (pace) => {
    for (let turn = 0; turn < turns; turn++) {
      await pace(() => {
        sent.push(`${row}.${turn}@${performance.now() - began}`);
        onSend(sent.length);
        return new Promise((resolve) => setTimeout(resolve, delay));
      });
    }
  });
  const meter = new Meter();
  const driven = drive(conversations, { concurrency: 100, ...settings }, meter);
  await vi.runAllTimersAsync();
  return { ...(await driven), sent, latency: meter.latency() };
}

test("arrivals keep to the schedule while no answer comes, and cycle through the rows", async () => {
  const { sent, dropped } = await run({ rate: 10, duration: 0.5 }, { delay: 2000 });
  expect(sent).toEqual(["0.0@0", "1.0@100", "0.0@200", "1.0@300", "0.0@400"]);
  expect(dropped).toBe(0);
});

test("an arrival past the concurrency is dropped, and its row goes with a later one", async () => {
  const { sent, dropped } = await run({ rate: 10, concurrency: 1 }, { delay: 250 });
  expect([sent, dropped]).toEqual([["0.0@0", "1.0@300"], 2]);
});

test("each turn is an arrival, and a turn never overtakes the one before it", async () => {
  const { sent } = await run({ rate: 10 }, { turns: 2, delay: 150 });
  expect(sent).toEqual(["0.0@0", "1.0@100", "0.1@200", "1.1@300"]);
});

test("latency counts from the scheduled time when the sender itself is held up", async () => {
  const now = performance.now.bind(performance);
  const stall = (count) => count === 1 && vi.spyOn(performance, "now").mockImplementation(() => now() + 1000);
  const { latency } = await run({ rate: 10, duration: 0.3 }, { onSend: stall });
  expect(latency.requests).toBe(3);
  expect(latency.p50).toBeGreaterThan(900);
});

test("without a rate, a fixed number are under way until the time is up", async () => {
  const { sent, seconds } = await run({ concurrency: 2, duration: 0.2 }, { rows: 3, delay: 100 });
  expect([sent, seconds]).toEqual([["0.0@0", "1.0@0", "2.0@100", "0.0@100"], 0.2]);
});
