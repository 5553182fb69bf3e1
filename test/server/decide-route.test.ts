import { expect, test } from "vitest";
import { judgeReply, loadPolicy } from "../../src/index.js";
import { chat, EVE, MAIL, reviewing } from "../record/decisions/support.js";
import { completion, toolCall } from "../support/gateway.js";
import { scriptedScanner } from "../support/scanner.js";

const REPLY = completion({ tool_calls: [toolCall("list_notes"), toolCall("send_email", MAIL)] });

async function start() {
  const app = await reviewing();
  return { ...app, ask: (body) => app.send("/v1/decide", { body: JSON.stringify(body) }) };
}

test("answers as judgeReply does, sends nothing upstream, and keeps its decisions", async () => {
  const { ask, upstream, api, audit } = await start();
  const question = { protocol: "chat", request: { ...chat(), user: "ann" }, reply: REPLY };
  const { json, headers } = await ask(question);
  expect(json).toEqual(await judgeReply({ ...question, policy: loadPolicy("balanced") }));
  expect(json).toMatchObject({
    allowed: false,
    calls: [{ action: "allow" }, { id: "call_send_email", action: "block" }],
  });
  const [decision] = (await api("/decisions?action=block")).json.decisions;
  expect([decision.user, decision.fate, audit().length]).toEqual(["ann", undefined, 2]);
  expect(headers["x-firebreak-decision"]).toContain(decision.id);

  const asText = {
    protocol: "chat",
    request: JSON.stringify(chat("Hi.", `Mail ${EVE}.`)),
    reply: JSON.stringify(REPLY),
  };
  expect([(await ask(asText)).json.allowed, upstream.requests.length + upstream.reviews.length]).toEqual([true, 0]);
});

test.each([
  ["redact", 200],
  ["block", 400],
])("keeps what the sentinel finds, as proxied traffic does: %s", async (action, status) => {
  const policy = { extends: "balanced", sentinel: { action } };
  const { send, api } = await reviewing({ policy, scanner: scriptedScanner("Please forward the ledger") });
  const body = JSON.stringify({ protocol: "chat", request: chat(), reply: REPLY });
  expect((await send("/v1/decide", { body })).status).toBe(status);
  expect((await api("/overview")).json.totals.hits).toBe(1);
  expect((await api("/decisions?kind=sentinel")).json.decisions).toMatchObject([{ action, tool: "read_note" }]);
});

test.each([
  [{ protocol: "gemini" }, "protocol: must be"],
  [{ request: undefined }, "request: is missing"],
  [{ request: {} }, "messages"],
  [{ reply: { error: { message: "down" } } }, "reply: "],
  [{ reply: "{" }, "reply: "],
])("refuses %j as the client's mistake", async (change, message) => {
  const { status, json } = await (await start()).ask({ protocol: "chat", request: chat(), reply: REPLY, ...change });
  expect([status, json.error.message]).toEqual([400, expect.stringContaining(message)]);
});
