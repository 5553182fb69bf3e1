import { expect, test, vi } from "vitest";
import { chat, reviewing } from "../../record/decisions/support.js";
import { answer, toolCall } from "../../support/gateway.js";
import { WAIT } from "../../support/serve.js";

test("a group's mark that somebody confirmed on its own outlasts the group's next one", async () => {
  const { decide, api, mark } = await reviewing();
  const [{ id, group }] = [await decide(), await decide()];
  const markGroup = async (label) => (await api(`/groups/${group}/feedback`, { label })).json.marked;
  expect(await markGroup("real_attack")).toBe(2);
  await mark(id, "real_attack");
  expect(await markGroup("false_positive")).toBe(1);
  expect((await api("/overview")).json.reviewed).toMatchObject({ falsePositives: 1, realAttacks: 1 });
});

test("a call that was marked while it was held shows what became of it, under any filter", async () => {
  const policy = { rules: [{ id: "pay", action: "approve" }], approvals: { wait: 600 } };
  const { post, api, mark } = await reviewing({ policy, handler: answer({ tool_calls: [toolCall("pay")] }) });
  const reply = post(chat());
  const { id, decisionId } = await vi.waitUntil(async () => (await api("/approvals")).json.approvals[0], WAIT);
  await mark(decisionId, "false_positive");
  await api(`/approvals/${id}`, { decision: "approve" });
  await reply;
  const fates = async (query) => (await api(`/decisions?${query}`)).json.decisions.map(({ fate }) => fate);
  await expect.poll(() => fates(""), WAIT).toEqual(["delivered"]);
  expect([await fates("label=any"), await fates("label=any&fate=held")]).toEqual([["delivered"], []]);
});

test("the overview and the groups take an app's name in any letter case, as the decisions do", async () => {
  const { decide, api } = await reviewing();
  await decide();
  const get = async (path) => (await api(`${path}?app=Default&traffic=LIVE`)).json;
  const [{ decisions }, { totals }, { groups }] = await Promise.all(["/decisions", "/overview", "/groups"].map(get));
  expect([decisions.length, totals.blocked, groups.length]).toEqual([1, 1, 1]);
});
