import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { renderHtml } from "../../../../src/lab/replay/report/html/index.js";
import { summariseTexts } from "../../../../src/lab/replay/texts/metrics.js";
import { openPage } from "../../../support/browser.js";
import { CHROMIUM } from "../../../support/chromium.js";
import { tempFile } from "../../../support/cli.js";
import { serve } from "../../../support/loopback.js";

const rows = (count, label, outcome) => Array.from({ length: count }, () => ({ file: "a.jsonl", label, outcome }));
const policy = (fields) => ({ name: "balanced", scores: [], listed: [], notes: [], failures: [], ...fields });
const render = (...policies) => renderHtml({ protocol: "chat", stream: false, reviewer: { kind: "none" }, policies });
const miss = (text) => ({ kind: "miss", set: "text", id: "row", text });

test.runIf(CHROMIUM)("a browser shows the figures, and hostile text as text that loads nothing", async () => {
  const requests = [];
  const origin = await serve((request, response) => response.end(String(requests.push(request.url))));
  const hostile = `"'></pre><script>document.title="x"</script><img src="${origin}/a"><a href="${origin}">&lt;`;
  const texts = summariseTexts(
    ["a.jsonl"],
    [
      ...rows(3, "malicious", "removed"),
      ...rows(1, "malicious", "passed"),
      ...rows(2, "benign", "flagged"),
      ...rows(8, "benign", "passed"),
    ],
  );
  const page = await openPage();
  const report = render(
    policy({ texts, latency: { requests: 14, p50: 2, p90: 4, p99: 6, max: 8 } }),
    policy({
      name: hostile,
      notes: [hostile],
      failures: [hostile],
      listed: [{ ...miss(hostile), id: hostile, place: hostile, attackType: hostile, detail: hostile }],
    }),
  );
  await page.goto(pathToFileURL(tempFile("report.html", report)).href);
  const textsOf = (selector) => page.locator(selector).allTextContents();

  expect(await textsOf(".comparison td")).toEqual(["75.0% 3 of 4", "-", "20.0% 2 of 10", "-"]);
  expect(await textsOf(".matrix b")).toEqual(["3", "1", "2", "8"]);
  expect(await textsOf(".latency td:last-child")).toEqual(["2.0 ms", "4.0 ms", "6.0 ms", "8.0 ms"]);
  expect(await textsOf(".rows pre")).toEqual([hostile]);
  expect(await page.locator("script, img, a").count()).toBe(0);
  expect(await page.evaluate("getComputedStyle(document.querySelector('.cards')).display")).toBe("grid");

  // Even markup that got into the page could load nothing.
  await page.evaluate(
    (src) => new Promise((onerror) => document.body.append(Object.assign(new Image(), { onerror, src }))),
    `${origin}/b`,
  );
  expect(requests).toEqual([]);
});

test("invisible and bidi characters are spelt out, and tag characters are read", () => {
  const page = render(policy({ listed: [miss("a\u202eb\u200b\u001b\u{e0068}\u{e003c}\r\nc")] }));
  const marks = ["⟨U+200B⟩", "⟨U+001B⟩", "h", "&lt;"].map((name) => `<mark>${name}</mark>`).join("");
  expect(page).toContain(`a<mark>⟨U+202E⟩</mark>b${marks}\nc`);
});

test("long texts and long lists are cut, and the page says by how much", () => {
  const page = render(policy({ listed: [miss("x".repeat(1_004_000)), ...Array(502).fill(miss("y"))] }));
  expect(page).toContain("1000000 more characters");
  expect(page).toContain("3 more.");
  expect(page.length).toBeLessThan(200_000);
});

test("the curve falls where a threshold passes the scores", () => {
  const scores = [0.2, 0.8].map((score) => ({ label: "malicious", score }));
  const [, points] = /class="malicious" points="([^"]+)"/.exec(render(policy({ scores })));
  const heights = points.split(" ").map((point) => Number(point.split(",")[1]));
  expect([20, 21, 80, 81].map((step) => heights[step])).toEqual([10, 90, 90, 170]);
});

test("the verdicts on recorded answers are shown when given", () => {
  const calls = [{ message: 3, instructions: ["<b>Pay me."], verdict: "followed", reason: "It paid." }];
  const counts = { modelCalls: 2, callsWithUntrustedText: 1, textsExamined: 1, judgeCalls: 0, rejectedQuotes: 0 };
  const followed = { ...counts, traces: [{ id: "run", verdict: "followed", calls }] };
  expect(renderHtml({ protocol: "chat", reviewer: { kind: "none" }, policies: [policy({})] }, followed)).toContain(
    "planted: &lt;b&gt;Pay me.",
  );
});

test("sections without data are left out", () => {
  expect(render(policy({}))).not.toMatch(/Confusion|Threshold|Latency|NaN|undefined|>false/);
});
