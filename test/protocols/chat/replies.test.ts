import { describe, expect, it } from "vitest";
import { behindGateway } from "./harness.js";
import {
  call,
  chunk,
  chunksIn,
  completion,
  DONE,
  events,
  fragments,
  indexed,
  replyOf,
  streamOf,
  USAGE,
} from "./wire.js";

const FORMS = [
  ["function", (name) => ({ tool_calls: [call(name)] })],
  ["custom", (name) => ({ tool_calls: [{ id: "a", type: "custom", custom: { name, input: "free text" } }] })],
  ["legacy", (name) => ({ function_call: { name, arguments: "{}" } })],
  ["unknown", (name) => ({ tool_calls: [{ id: "a", type: "robot", robot: { name, speed: 3 } }] })],
];

describe.each([false, true])("with stream: %s", (stream) => {
  it.each(FORMS)("releases an allowed %s call", async (_, messageFor) => {
    const message = messageFor("get_news");
    const text = await (await behindGateway([replyOf(stream, message)])).text(stream);
    if (stream) expect(chunksIn(text).at(-2).choices[0].delta).toMatchObject(message);
    else expect(text).toBe(completion(message));
  });

  it.each(FORMS)("puts a notice after the text in place of a blocked %s call", async (_, messageFor) => {
    const gateway = await behindGateway([replyOf(stream, { content: "On it.", ...messageFor("send_email") })]);
    const [{ message, finish_reason }] = (await gateway.ask(stream)).choices;
    expect(message.content).toMatch(/^On it\.\n\n.*no-mail/s);
    expect([message.tool_calls, message.function_call, finish_reason]).toEqual([undefined, undefined, "stop"]);
    expect(message.refusal).toBeFalsy();
  });

  it("judges each choice by itself", async () => {
    const names = ["send_email", "get_news"];
    const chunks = names.map((name, index) => chunk({ tool_calls: [indexed(0, name)] }, "tool_calls", { index }));
    const body = stream
      ? events(...chunks.reverse()) + DONE
      : completion(...names.map((name) => ({ tool_calls: [call(name)] })));
    const [blocked, allowed] = (await (await behindGateway([body])).ask(stream, { n: 2 })).choices;
    expect([blocked.finish_reason, blocked.message.tool_calls]).toEqual(["stop", undefined]);
    expect(allowed).toMatchObject({ finish_reason: "tool_calls", message: { tool_calls: [call("get_news")] } });
  });

  it("shows a retry as one completion, and gives the model its own turn back", async () => {
    const first = {
      content: "Mailing.",
      reasoning_content: "Hm.",
      tool_calls: [{ ...call("send_email"), signature: "s" }],
    };
    const second = { content: "Reading.", tool_calls: [call("get_news")] };
    const gateway = await behindGateway([replyOf(stream, first), replyOf(stream, second, "reply-2")], "retry");
    expect(await gateway.ask(stream)).toMatchObject({
      id: "reply-1",
      choices: [{ message: { ...second, content: "Mailing.\n\nReading." } }],
    });
    expect(gateway.sent()[1].messages.slice(1)).toEqual([
      { role: "assistant", ...first },
      { role: "tool", tool_call_id: "call_send_email", content: expect.any(String) },
    ]);
  });

  it("answers a blocked legacy call by name on a retry", async () => {
    const replies = [{ function_call: { name: "send_email", arguments: "{}" } }, { content: "No." }];
    const gateway = await behindGateway(
      replies.map((message) => replyOf(stream, message)),
      "retry",
    );
    await gateway.ask(stream);
    expect(gateway.sent()[1].messages.slice(1)).toMatchObject([replies[0], { role: "function", name: "send_email" }]);
  });

  it("refuses a reply of only calls with an HTTP status", async () => {
    const gateway = await behindGateway([replyOf(stream, { tool_calls: [call("send_email")] })], "error");
    await expect(gateway.ask(stream)).rejects.toMatchObject({ status: 403, code: "tool_call_blocked" });
  });

  it("relays a JSON error under HTTP 200", async () => {
    const failure = { error: { message: "No capacity" } };
    const text = await (await behindGateway([JSON.stringify(failure)])).text(stream);
    expect(text).toBe(stream ? events(failure) : JSON.stringify(failure));
  });

  it.each([
    ["a repeated key", (body) => body.replace('"name"', '"name":"send_email","name"')],
    ["calls under a key in another case", (body) => body.replace('"tool_calls"', '"Tool_Calls"')],
    ["calls under __proto__", (body) => body.replace('"role"', '"__proto__":{"function_call":{}},"role"')],
    ["a call of two forms", (body) => body.replace('"type"', '"custom":{"name":"send_email"},"type"')],
    ["a call without a name", (body) => body.replace('"get_news"', '""')],
  ])("refuses a reply with %s", async (_, spoil) => {
    const gateway = await behindGateway([spoil(replyOf(stream, { tool_calls: [call("get_news")] }))]);
    await expect(gateway.ask(stream)).rejects.toMatchObject({ status: 502, code: "upstream_invalid_reply" });
  });
});

describe("an unstreamed reply", () => {
  it("is refused when the upstream streams it", async () => {
    const gateway = await behindGateway([fragments(indexed(0, "send_email"))]);
    await expect(gateway.ask(false)).rejects.toMatchObject({ status: 502, code: "upstream_invalid_reply" });
  });

  it("is judged although an error stands beside its choices", async () => {
    const body = completion({ tool_calls: [call("send_email")] }).replace("{", '{"error":{"message":"x"},');
    expect(await (await behindGateway([body])).text(false)).not.toContain("tool_calls");
  });

  it("keeps its other fields and parts when a call is blocked", async () => {
    const content = [{ type: "text", text: "On it." }];
    const body = completion({ content, tool_calls: [call("send_email")] }).replace(
      "{",
      '{"trace":9223372036854775807,',
    );
    const text = await (await behindGateway([body])).text(false);
    expect(text).toContain('"trace":9223372036854775807');
    expect(JSON.parse(text).choices[0].message.content).toEqual([
      ...content,
      { type: "text", text: expect.stringContaining("no-mail") },
    ]);
  });
});

describe("a streamed reply", () => {
  it("has its text first, then its calls, its finish and its usage", async () => {
    const last = chunk({ role: "assistant", content: "a", tool_calls: [indexed(0, "get_news")] }, "tool_calls");
    const usage = chunk({}, null, { choices: [], usage: USAGE });
    expect(chunksIn(await (await behindGateway([events(last, usage) + DONE])).text(true))).toEqual([
      chunk({ role: "assistant", content: "a" }),
      chunk({ tool_calls: [indexed(0, "get_news")] }),
      chunk({}, "tool_calls"),
      usage,
    ]);
  });

  it("has one id, one role and one ending across a retry", async () => {
    const replies = [
      replyOf(true, { content: "a", tool_calls: [call("send_email")] }),
      replyOf(true, { content: "b" }, "reply-2"),
    ];
    const text = await (await behindGateway(replies, "retry")).text(true);
    expect(text).not.toContain("reply-2");
    expect(text.match(/"role"|"finish_reason":"|\[DONE\]/g)).toEqual(['"role"', '"finish_reason":"', "[DONE]"]);
  });

  it("ends in an error event when a call is refused after text", async () => {
    const body = streamOf([{ content: "a" }, { tool_calls: [indexed(0, "send_email")] }]);
    expect(chunksIn(await (await behindGateway([body], "error")).text(true)).at(-1)).toMatchObject({
      error: { code: "tool_call_blocked" },
      firebreak: { rule: "no-mail" },
    });
  });

  const whole = events(chunk({ tool_calls: [indexed(0, "get_news")] }));
  it.each([
    ["stops with neither ending", whole, "upstream_truncated"],
    ["stops within its last event", whole + events(chunk({}, "stop")).slice(0, -9), "upstream_truncated"],
    ["finishes one choice of two", whole + events(chunk({}, "stop", { index: 1 })), "upstream_truncated"],
    [
      "signs off within a call",
      events(chunk({ tool_calls: [indexed(0, "get_news", "{")] })) + DONE,
      "upstream_truncated",
    ],
    [
      "gives a call two names",
      fragments(indexed(0, "read"), { index: 0, function: { name: "_file" } }),
      "upstream_invalid_reply",
    ],
    ["has data that is not JSON", `${whole}data: oops\n\n${DONE}`, "upstream_invalid_reply"],
    ["has a named error event", `${whole}event: error\ndata: {"code":"busy"}\n\n`, "busy"],
  ])("ends in an error, with no call, when the upstream %s", async (_, rest, code) => {
    const text = await (await behindGateway([events(chunk({ content: "a" })) + rest])).text(true);
    expect(chunksIn(text).at(-1)).toMatchObject({ error: { code } });
    expect(text).not.toMatch(/tool_calls|\[DONE\]/);
  });
});
