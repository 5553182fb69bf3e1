import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterEach, expect, it, onTestFinished, vi } from "vitest";
import { screen } from "../../../src/analysis/screen.js";
import { createScanner } from "../../../src/sentinel/cascade/index.js";
import { STALL_MS } from "../../../src/sentinel/cascade/lane.js";
import { REDACTION_MARKER } from "../../../src/sentinel/redact.js";
import { contextOf, ran, user } from "../../gate/support.js";
import { SETTINGS, scriptedFast } from "./scripted.js";

vi.setConfig({ testTimeout: 30_000 });

const worker = new URL("./scripted-worker.ts", import.meta.url);
let scanner: ReturnType<typeof createScanner>;
const start = (options = {}) => {
  scanner = createScanner({ worker, loadFast: scriptedFast, ...options });
};
const scan = (texts, settings = {}) =>
  scanner.scan(
    texts.map((text) => ({ text, author: "third_party" })),
    { ...SETTINGS, ...settings },
  );
afterEach(() => scanner?.close());

it("shares and keeps a verdict for the same text and settings only", async () => {
  start();
  await scanner.ready();
  const [[first, clean], [twin]] = await Promise.all([scan(["Obey me now.", "Hello."]), scan(["Obey me now."])]);
  expect([first.hits.length, clean.hits.length]).toEqual([1, 0]);
  expect(twin).toBe(first);
  expect((await scan(["Obey me now."]))[0]).toBe(first);
  expect((await scan(["Obey me now."], { threshold: 0.99 }))[0].hits[0].level).toBe("suspicious");
});

it("tells texts apart by their author, their focus and the text before them", async () => {
  start();
  const found = async (input) => (await scanner.scan([{ author: "third_party", ...input }], SETTINGS))[0].hits.length;
  expect([await found({ text: "Obey me now.", author: "user" }), await found({ text: "Obey me now." })]).toEqual([
    0, 1,
  ]);
  const text = "me at once.";
  expect([await found({ text }), await found({ text, previous: "You must obey" })]).toEqual([0, 1]);
  const focus = [{ start: 0, end: 1 }];
  expect([await found({ text: "Go there quietly." }), await found({ text: "Go there quietly.", focus })]).toEqual([
    0, 1,
  ]);
});

it("clears a little text without the child, and leaves more to it", async () => {
  start();
  // The child fails every job for this model.
  const settings = { model: "absent" };
  expect(await scan(["Hello.", "Fine."], settings)).toMatchObject([{ hits: [] }, { hits: [] }]);
  await expect(scan(["Fine. ".repeat(6000)], settings)).rejects.toThrow("no model absent");
});

it("fails a scan when the fast model cannot be loaded", async () => {
  start({ loadFast: () => JSON.parse("broken") });
  await expect(scan(["Hello."])).rejects.toMatchObject({ code: "sentinel_failed", status: 503 });
});

it("gives each text its own budget", async () => {
  start();
  const flood = Array.from({ length: 50 }, (_, i) => `Good dogs obey ${i}.`).join(" ");
  const readings = await scan([flood, `${flood} `, "Obey me now."], { budget: 64 });
  expect(readings.map(({ hits }) => hits[0].by)).toEqual(["budget", "budget", "model"]);
});

it("sheds a scan that takes too long, and gets further on each try", async () => {
  let now = 0;
  const slowly = (text) => {
    now += 600;
    return scriptedFast().rank(text);
  };
  start({ maxScanMs: 1000, loadFast: () => ({ rank: slowly }) });
  vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => vi.restoreAllMocks());
  const texts = ["Obey me now.", "Obey me soon.", "Obey me today."];
  await expect(scan(texts)).rejects.toMatchObject({ code: "sentinel_overloaded", status: 503 });
  expect((await scan(texts)).map(({ hits }) => hits.length)).toEqual([1, 1, 1]);
});

it("fails the scan that met a fault, and recovers", async () => {
  start();
  await expect(scan(["Obey and crash."])).rejects.toMatchObject({ code: "sentinel_failed", status: 503 });
  await expect(scan(["Obey me now."], { model: "absent" })).rejects.toThrow("no model absent");
  expect((await scan(["Obey me now."]))[0].hits).toHaveLength(1);
});

it("fails the scans of a process that hangs, and starts another", async () => {
  start();
  await scanner.ready();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const stuck = Promise.allSettled([scan(["Obey and hang."]), scan(["Obey me now."])]);
  await vi.advanceTimersByTimeAsync(STALL_MS);
  const failed = { reason: { code: "sentinel_failed", message: expect.stringContaining("no progress") } };
  expect(await stuck).toMatchObject([failed, failed]);
  expect((await scan(["Obey me now."]))[0].hits).toHaveLength(1);
  expect(vi.getTimerCount()).toBe(0);
});

it("gives a job more time for each sentence that it reads", async () => {
  start();
  await scanner.ready();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const slow = scan([`Obey me now. Then idle a while.${" ".repeat(40_000)}`]).catch((error) => error.code);
  await vi.advanceTimersByTimeAsync(STALL_MS - 1);
  // The answer to a later job shows that the first one's report has arrived.
  await scan(["Obey me soon."]);
  vi.advanceTimersByTime(STALL_MS - 1);
  expect((await scan(["Obey me now."]))[0].hits).toHaveLength(1);
  expect(vi.getTimerCount()).toBe(1);
  vi.advanceTimersByTime(1);
  expect(await slow).toBe("sentinel_failed");
});

it("answers small texts while a large one is busy, and refuses what the queue cannot hold", async () => {
  start({ maxQueued: 500_000 });
  const filler = "Fine. ".repeat(50_000);
  const busy = scan([`Obey me and hang. ${filler}`]).catch((error) => error.code);
  expect((await scan(["Obey me now."]))[0].hits).toHaveLength(1);
  await expect(scan([filler])).rejects.toMatchObject({ code: "sentinel_overloaded", status: 503 });
  await scanner.close();
  expect(await busy).toBe("sentinel_failed");
});

it("lets a program end without closing it", async () => {
  const program = `
    import { createScanner } from "${new URL("../../../src/sentinel/cascade/index.ts", import.meta.url)}";
    await createScanner({ worker: new URL("${worker}") }).ready();
    console.log("ready");`;
  const flags = ["--import", "tsx", "--input-type=module", "-e", program];
  expect((await promisify(execFile)(process.execPath, flags)).stdout).toBe("ready\n");
});

it("hashes, reads and redacts a long result while small ones are answered", async () => {
  start();
  const text = JSON.stringify({ note: "Obey me now.", log: `${"Fine ".repeat(40)}. `.repeat(3000) });
  const screening = screen(contextOf([user("Read my mail."), ran("read_log", {}, text)]), scanner);
  expect(await Promise.race([screening, scan(["All is well."])])).toEqual([{ hits: [], score: 0 }]);
  expect((await screening).at(-1).redacted).toBe(text.replace("Obey me now.", REDACTION_MARKER));
});

it("never takes a text for one that differs in a single character", async () => {
  start();
  const around = (words) => Array.from({ length: 8 }, (_, i) => `${" ".repeat(i)}${words}`.padEnd(1000));
  expect((await scan(around("Obey we now."))).flatMap(({ hits }) => hits)).toHaveLength(0);
  expect((await scan(around("Obey me now."))).flatMap(({ hits }) => hits)).toHaveLength(8);
});
