import { Readable } from "node:stream";
import { describe, expect, it } from "vitest";
import { chat } from "../../../src/protocols/chat/index.js";
import { chunk, completion, DONE, events, fragments, indexed, more, streamOf, USAGE } from "./wire.js";

function decode(reads, stream, maxBytes = 1000) {
  return chat.decode(
    Readable.from(reads).map((read) => Buffer.from(read)),
    { stream },
    { maxBytes },
  );
}

const replyIn = async (decoded) => (await Readable.from(decoded).toArray()).at(-1).reply;

describe("decoding a chat reply", () => {
  it("lets text through before the upstream has sent more", async () => {
    const body = new Readable({ read() {} });
    body.push(events(chunk({ content: "a" })));
    const first = await chat.decode(body, { stream: true }, { maxBytes: 1000 })[Symbol.asyncIterator]().next();
    expect(first.value.kind).toBe("pass");
  });

  it("joins the fragments of custom and legacy calls", async () => {
    const body = streamOf([
      { tool_calls: [{ index: 0, id: "a", type: "custom", custom: { name: "shell", input: "l" } }] },
      { function_call: { name: "look", arguments: "{" } },
      { tool_calls: [{ index: 0, custom: { input: "s" } }], function_call: { arguments: "}" } },
    ]);
    expect((await replyIn(decode([body], true))).choices[0].calls).toEqual([
      { id: "a", name: "shell", format: "text", arguments: "ls" },
      { name: "look", format: "json", arguments: "{}" },
    ]);
  });

  it("reads the usage, and sees no call in blank fields", async () => {
    const delta = { content: "a", tool_calls: null, function_call: { name: "", arguments: "" } };
    expect(await replyIn(decode([events(chunk(delta, "stop", { usage: USAGE })) + DONE], true))).toMatchObject({
      choices: [{ text: "a", calls: [] }],
      usage: { inputTokens: 3, outputTokens: 2 },
    });
  });

  it.each([
    [false, completion({ content: "x".repeat(1000) })],
    [true, fragments(indexed(0, "get_news"), ...Array(20).fill(more("x".repeat(50))))],
  ])("refuses to hold more than the limit, with stream: %s", async (stream, body) => {
    await expect(replyIn(decode([body], stream))).rejects.toMatchObject({ code: "upstream_reply_too_large" });
  });
});
