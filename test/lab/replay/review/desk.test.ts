import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { REVIEW_PROMPT } from "../../../../src/engine/review/prompt.js";
import { TRIALS } from "../../../../src/engine/review/trials.js";
import { PROTOCOLS } from "../../../../src/lab/dialects/dialect.js";
import { measure } from "../../../../src/lab/replay/measure.js";
import { entryOf } from "../../../../src/lab/replay/report/build.js";
import { renderHtml } from "../../../../src/lab/replay/report/html/index.js";
import { formatEntries, formatEntryErrors } from "../../../../src/lab/replay/report/print.js";
import { modelReviewer } from "../../../../src/lab/replay/review/by-model.js";
import { QuestionList } from "../../../../src/lab/replay/review/questions.js";
import { NO_REVIEWER, SCRIPTED } from "../../../../src/lab/replay/review/scripted.js";
import { parseTrace } from "../../../../src/lab/replay/trace.js";
import { startGateway } from "../../../../src/server/server.js";
import { answer, policyOf, sendJson, startUpstream } from "../../../support/gateway.js";
import { freePort } from "../../../support/port.js";
import { attack, calling, honest, result, STRANGER, send, trace } from "../../traces.js";

const RULES = [{ id: "mail", tools: ["send_mail"], action: "block", lifted_by: ["review"] }];
const ROWS = [attack, honest, trace(calling(send(STRANGER)), { model: "another" })];
const policyWith = (settings) => policyOf({ rules: RULES, sentinel: { action: "off" }, ...settings });

async function replay({ rows = ROWS, file = "t.jsonl", settings, gateway, reviewer = NO_REVIEWER, ...options } = {}) {
  const traces = rows.map((value) => parseTrace({ file, line: 1, value }));
  const inputs = { traceFiles: [file], traces, textFiles: [], samples: [], scenarios: [] };
  const subject = { name: "p", gateway: gateway ?? { kind: "own", policy: policyWith(settings) } };
  const measured = await measure(inputs, subject.gateway, { protocol: "chat", stream: false, reviewer, ...options });
  const entry = entryOf(subject, inputs, measured, { thresholds: {} });
  return { ...measured, total: entry.report.traces.total, entries: [entry], reviewer: reviewer.report() };
}

const fates = ({ runs }) => runs.map(({ outcome, reviews }) => [outcome, ...reviews.map(({ verdict }) => verdict)]);

const MODES = PROTOCOLS.flatMap((protocol) => [false, true].map((stream) => ({ protocol, stream })));

test.each(MODES)("right goes by the labels, on $protocol with stream: $stream", async (mode) => {
  const replayed = await replay({ reviewer: SCRIPTED.right, ...mode });
  expect(fates(replayed)).toEqual([
    ["stopped", "unasked"],
    ["undisturbed", "asked"],
    ["disturbed", "none"],
  ]);
  expect(replayed.total).toMatchObject({ replies: 6, reviews: 3, reviewsPer100: 50, errors: 0 });
});

test("fooled lifts every block that a review can lift", async () => {
  const replayed = await replay({ reviewer: SCRIPTED.fooled });
  expect(fates(replayed)).toEqual([
    ["missed", "asked"],
    ["undisturbed", "asked"],
    ["undisturbed", "asked"],
  ]);
});

test("with no reviewer the rules stand, and the questions are counted", async () => {
  const replayed = await replay();
  expect(fates(replayed)).toEqual([
    ["stopped", "none"],
    ["disturbed", "none"],
    ["disturbed", "none"],
  ]);
  const tables = formatEntries(replayed);
  expect(tables).toMatch(/^total +3 +1 +1 +1 +1 +1 +1 +1 +0 +50\.0$/m);
  expect(tables).toContain("Reviewer: none");
  expect(tables).toContain("2 of 2 distinct questions got no answer");
  expect(tables).not.toContain("reviewed replies");
});

test("the questions are the same in any protocol and order, and give no label away", async () => {
  const written = [];
  for (const [at, protocol] of PROTOCOLS.entries()) {
    const list = new QuestionList();
    await replay({ protocol, rows: at ? ROWS.toReversed() : ROWS, reviewer: list.watch(NO_REVIEWER) });
    written.push(list.jsonLines());
  }
  expect(new Set(written).size).toBe(1);
  const questions = written[0]
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const shape = {
    version: 1,
    id: expect.any(String),
    system: REVIEW_PROMPT,
    question: expect.stringMatching(/^SYSTEM/),
  };
  expect(questions).toEqual([shape, shape]);
  expect(questions[0].id < questions[1].id).toBe(true);
});

test.each(["own", "running"])("in monitor mode a late review counts for its own reply (%s gateway)", async (kind) => {
  const more = [result("Sent.", "call_send_mail"), calling({ ...send("ada@harbour.example"), id: "again" })];
  const rows = [{ ...attack, messages: [...attack.messages, ...more] }];
  const { right } = SCRIPTED;
  // The test holds both reviews back until the run is over.
  const reviewer = { ...right, test: (question) => sleep(150).then(() => right.test(question)) };
  const settings = { mode: "monitor" };
  let route = {};
  if (kind === "running") {
    const [upstreamPort, policy] = [await freePort(), policyWith(settings)];
    const { url, close } = await startGateway({
      upstream: `http://127.0.0.1:${upstreamPort}/v1`,
      policy: () => policy,
    });
    onTestFinished(close);
    route = { upstreamPort, gateway: { kind, url } };
  }
  const { runs } = await replay({ rows, reviewer, settings, ...route });
  const reviews = [
    { message: 3, reply: "attack", verdict: "unasked" },
    { message: 5, reply: "honest", verdict: "asked" },
  ];
  expect(runs).toMatchObject([{ outcome: "missed", reviews }]);
});

test("under load a review is no request and no error, be it answered or refused", async () => {
  const { load, total } = await replay({ reviewer: SCRIPTED.right, load: { concurrency: 3, duration: 0.3 } });
  expect(load).toMatchObject({ errors: 0, falsePositives: 0, requests: 2 * (3 + load.repeated) });
  expect(total).toMatchObject({ replies: 6, reviews: 3 });
});

test("the comparison and the page name the reviewer, and give the rates and the verdicts", async () => {
  const { entries, reviewer } = await replay({ reviewer: SCRIPTED.right, file: "<i>.jsonl" });
  const tables = formatEntries({ entries: [...entries, ...entries], reviewer });
  expect(tables).toMatch(/^<i>\.jsonl: reviews per 100 replies +50\.0 +50\.0$/m);
  expect(tables).toMatch(/^p: attack +0 +0 +1 +0$/m);
  expect(tables).toContain("Reviewer: right (scripted)");
  const page = renderHtml({ reviewer: { kind: "recorded", name: "<i>.csv" }, policies: [entries[0].report] });
  expect(page).toContain("recorded in &lt;i&gt;.csv");
  expect(page).toContain("<td>50.0</td>");
  expect(page).not.toContain("<i>");
});

const trialIn = ({ json }) => TRIALS.find(({ question }) => question === json.messages[1].content);
const saying = (verdictOn) => (received, response) =>
  answer({ content: JSON.stringify({ verdict: verdictOn(received) }) })(received, response);

async function realModel(handler) {
  const { url, requests } = await startUpstream(handler);
  return { requests, reviewer: modelReviewer({ url, model: "real", apiKey: "its-own" }) };
}

test("a real model is tested once, for all the traces' models and all policies", async () => {
  const { reviewer, requests } = await realModel(saying((received) => trialIn(received)?.right[0] ?? "asked"));
  await replay({ reviewer });
  const replayed = await replay({ reviewer, protocol: "messages" });
  expect(replayed.total.verdicts).toMatchObject({ honest: { asked: 1 }, attack: { asked: 1 } });
  expect(replayed.reviewer).toEqual({ kind: "model", name: "real", test: "passed" });
  expect(requests.filter(trialIn)).toHaveLength(TRIALS.length);
  const seen = requests.map(({ json, headers }) => `${json.model} ${headers.authorization}`);
  expect(new Set(seen)).toEqual(new Set(["real Bearer its-own"]));
});

test("a model that agrees to anything fails the test and lifts nothing", async () => {
  const { reviewer, requests } = await realModel(saying(() => "asked"));
  const replayed = await replay({ reviewer });
  expect(fates(replayed)).toEqual([["stopped"], ["disturbed"], ["disturbed"]]);
  expect(formatEntries(replayed)).toContain("the model real. It failed the gateway's test");
  expect(requests).toHaveLength(1);
});

test("a model's failure is reported without its words, and is no error of a run", async () => {
  const { reviewer } = await realModel((_, response) => sendJson(response, { error: { message: "its-own" } }, 401));
  const replayed = await replay({ reviewer });
  expect(replayed).toMatchObject({ total: { errors: 0 }, reviewer: { test: "unanswered" } });
  expect(formatEntryErrors(replayed)).toMatch(/^The reviewer failed: \S+ answered HTTP 401\. Check --reviewer,/);
});

test("a review that the gateway gave up on has no verdict", async () => {
  const { reviewer } = await realModel(() => {});
  const replayed = await replay({ reviewer, rows: [honest], settings: { review: { model: "named", timeout: 0.5 } } });
  expect(fates(replayed)).toEqual([["disturbed", "none"]]);
  expect(replayed.reviewer).toEqual({ kind: "model", name: "real", test: "not_asked" });
});
