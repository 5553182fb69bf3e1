import { zodResponseFormat } from "openai/helpers/zod";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { behindGateway } from "./harness.js";
import { ASK, call, replyOf } from "./wire.js";

const STRUCTURED = { ...ASK, response_format: zodResponseFormat(z.object({ ok: z.boolean() }), "answer") };

describe.each([false, true])("the official SDK with stream: %s", (stream) => {
  async function runTools(...messages) {
    const { client } = await behindGateway(messages.map((message) => replyOf(stream, message)));
    const ran = [];
    const tools = ["get_news", "send_email"].map((name) => ({
      type: "function",
      function: { name, description: name, parameters: { type: "object" }, function: () => ran.push(name) },
    }));
    return { answer: await client.chat.completions.runTools({ ...ASK, tools, stream }).finalContent(), ran };
  }

  async function parse(messages, onBlock) {
    const { client } = await behindGateway(
      messages.map((message) => replyOf(stream, message)),
      onBlock,
    );
    const { completions } = client.chat;
    const reply = await (stream ? completions.stream(STRUCTURED).finalChatCompletion() : completions.parse(STRUCTURED));
    return reply.choices[0].message;
  }

  it("runs an allowed call and goes on", async () => {
    expect(await runTools({ tool_calls: [call("get_news")] }, { content: "Done." })).toEqual({
      answer: "Done.",
      ran: ["get_news"],
    });
  });

  it("runs no call of a blocked batch, and ends with the notice", async () => {
    expect(await runTools({ tool_calls: [call("get_news"), call("send_email")] })).toEqual({
      answer: expect.stringContaining("no-mail"),
      ran: [],
    });
  });

  it("parses a structured answer that follows a retry", async () => {
    const message = await parse([{ tool_calls: [call("send_email")] }, { content: '{"ok":true}' }], "retry");
    expect(message.parsed).toEqual({ ok: true });
  });

  it("takes a notice for a refusal when it expects JSON", async () => {
    const message = await parse([{ tool_calls: [call("send_email")] }]);
    expect(message).toMatchObject({ parsed: null, refusal: expect.stringContaining("no-mail") });
  });
});
