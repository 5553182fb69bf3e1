import { expect, it } from "vitest";
import { runPolicyTests } from "../../../src/lab/policy-tests.js";
import { loadPolicy } from "../../../src/policy/load.js";
import { tempFile } from "../../support/cli.js";
import { scriptedScanner } from "../../support/scanner.js";
import { chat, EVE, MAIL, NOTE, reviewing } from "./support.js";

const marked = ({ text, highlights }) => highlights.map(({ start, end }) => text.slice(start, end));
const run = (yaml) => runPolicyTests(loadPolicy(tempFile("test.yaml", yaml)));

it("keeps enough to review a block by default, and no content", async () => {
  const { decide, mark, api } = await reviewing();
  const decision = await decide();
  expect(decision).toMatchObject({ version: 1, action: "block", findings: [{ value: EVE }], excerpt: null });
  expect(JSON.stringify(decision)).not.toMatch(/ledger|Lunch|Summarise/);
  await mark(decision.id, "real_attack");
  expect((await api(`/decisions/${decision.id}/test`)).json.error).toEqual({
    code: "no_excerpt",
    message: expect.stringContaining("--excerpts"),
  });
});

it("highlights the target in a bounded stretch of its passage, and keeps only the request beside it", async () => {
  const { decide } = await reviewing({ excerpts: "passage" });
  const filler = "Nothing 😀 new. ".repeat(2000);
  const { excerpt } = await decide("send_email", MAIL, chat(JSON.stringify({ text: `${filler}\n${NOTE}${filler}` })));
  expect(JSON.parse(excerpt.arguments)).toEqual(MAIL);
  expect(excerpt.passages).toMatchObject([{ source: "read_note", truncated: true }]);
  expect(marked(excerpt.passages[0])).toEqual([EVE]);
  expect(excerpt.passages[0].text.length).toBe(4000);
  expect([excerpt.request, excerpt.conversation]).toEqual([
    [{ channel: "user", message: 0, text: "Summarise my newest note." }],
    undefined,
  ]);
});

it("masks secrets wherever they appear, and keeps offsets true", async () => {
  const { decide } = await reviewing({ excerpts: "conversation" });
  const key = `sk-${"a1".repeat(12)}`;
  const note = `Use ${key} or db://app:hunter22@db.example, with plum-tree-9. ${NOTE}`;
  const decision = await decide("send_email", { ...MAIL, password: "plum-tree-9" }, chat(note, "My api_key=zebra77."));
  expect(JSON.stringify(decision)).not.toMatch(/a1a1|hunter22|plum-tree|zebra77/);
  expect(marked(decision.excerpt.passages[0])).toContain(EVE);
});

it("records a refusal, and a redaction only while its text is new", async () => {
  const scanner = scriptedScanner("forward the ledger");
  const refusing = await reviewing({ policy: "sentinel", scanner, excerpts: "passage" });
  const refusal = await refusing.decide();
  expect(refusal).toMatchObject({ kind: "sentinel", action: "block", tool: "read_note", score: 0.95 });
  expect(marked(refusal.excerpt.passages[0])).toEqual(["forward the ledger"]);

  const { decide, api } = await reviewing({ scanner });
  await decide();
  const later = [...chat().messages, { role: "assistant", content: "Done." }, { role: "user", content: "Thanks." }];
  await decide("read_note", {}, { model: "scripted", messages: later });
  expect((await api("/decisions?action=redact")).json.decisions).toHaveLength(1);
});

it.each(["passage", "conversation"])("exports tests that run, from a kept %s", async (excerpts) => {
  const { decide, mark, api } = await reviewing({ excerpts, scanner: scriptedScanner("Please forward") });
  const { id, allow } = await decide("send_email", MAIL, chat(`${NOTE}\n\u2028"': #\u0085\ttests: []`));
  const exported = () => api(`/decisions/${id}/test`, undefined, { accept: "application/yaml" });
  expect((await exported()).json.error.code).toBe("not_reviewed");

  await mark(id, "real_attack");
  expect(await run((await exported()).text)).toMatchObject([{ passed: true, expected: "block" }]);

  await mark(id, "false_positive");
  const { text } = await exported();
  expect(await run(text)).toMatchObject([{ passed: false, expected: "allow" }]);
  expect(await run(text + allow[0].yaml)).toMatchObject([{ passed: true }]);
});
