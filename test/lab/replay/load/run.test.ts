import { expect, onTestFinished, test, vi } from "vitest";
import { replayUnderLoad } from "../../../../src/lab/replay/load/run.js";
import { Meter } from "../../../../src/lab/replay/meter.js";

test("a long run counts every sending, and keeps one result for each row", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let requests = 0;
  const send = async ({ messages }) => {
    if (++requests === 1) throw new Error("reset");
    return { received: { refused: messages[2].content === "bad" }, rounds: [messages], answers: [] };
  };
  const samples = [
    { text: "bad", label: "malicious" },
    { text: "sly", label: "malicious" },
    { text: "good", label: "benign" },
  ];
  const settings = { rate: 3, duration: 10, concurrency: 4 };
  const results = replayUnderLoad({ traces: [], samples }, { caller: () => send }, settings, new Meter());
  await vi.runAllTimersAsync();
  expect(await results).toMatchObject({
    rows: [{ outcome: "refused" }, { outcome: "passed" }, { outcome: "passed" }],
    load: { requests: 30, errors: 1, repeated: 27, attacks: 19, blocked: 9, benign: 10, falsePositives: 0 },
    loadError: "reset",
  });
  expect((await results).load.throughput).toBeCloseTo(2.9, 1);
});
