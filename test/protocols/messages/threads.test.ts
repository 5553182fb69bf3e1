import { expect, it } from "vitest";
import { setUp } from "../../support/gateway.js";

it("refuses a message thread in the way that makes the SDK send the whole history", async () => {
  const { gateway, upstream } = await setUp({});
  const thread = { type: "continue", previous_message_id: "msg_1" };
  const body = JSON.stringify({ model: "scripted", thread, messages: [{ role: "user", content: "Go on." }] });
  const reply = await fetch(`${gateway.url}/messages`, { method: "POST", body });
  expect(reply.status).toBe(400);
  expect((await reply.json()).error.details.error_code).toBe("thread_unsupported_request");
  expect(upstream.requests).toEqual([]);
});
