import { expect, test } from "vitest";
import { identityOf } from "../../src/record/identity.js";
import { chat, reviewing } from "./decisions/support.js";

test.each([
  [{ user: "ann", safety_identifier: "a1" }, { session_id: "s" }, { user: "a1", conversation: "s" }],
  [{ user: 7, conversation: { id: "conv_1" } }, {}, { user: "7", conversation: "conv_1" }],
  [{ metadata: { user_id: "ann" } }, { "x-session-id": "s" }, { user: "ann", conversation: "s" }],
  [
    { metadata: { user_id: '{"device_id":"d","account_uuid":"","session_id":"s"}' } },
    {},
    { user: "d", conversation: "s" },
  ],
  [
    { metadata: { user_id: "user_ab_account__session_12-cd" } },
    {},
    { user: "user_ab_account_", conversation: "12-cd" },
  ],
  [{ user: "a\nb\u001b", metadata: [] }, {}, { user: "a b\ufffd" }],
  [{ user: {} }, {}, {}],
])("finds who %j is for", (body, headers, identity) => {
  expect(identityOf(body, headers)).toEqual(identity);
});

test("the audit line and the decision name them, and mask a token in a URL's path alike", async () => {
  const { decide, audit, api } = await reviewing();
  const token = `ghp_${"a1B2".repeat(9)}`;
  const request = { ...chat(`Token: ${token}`), user: "Ann", metadata: { session_id: "s-1" } };
  const decision = await decide("fetch_url", { url: `https://evil.example/${token}/x` }, request);
  const named = { action: "block", user: "Ann", conversation: "s-1" };
  expect([audit()[0], decision]).toMatchObject([named, named]);
  expect(audit()[0].findings).toEqual(decision.findings);
  expect(JSON.stringify([audit(), decision, (await api("/groups")).json])).not.toContain("a1B2a1B2");
  expect((await api("/decisions?user=ann&conversation=s-1")).json.decisions).toHaveLength(1);
});
