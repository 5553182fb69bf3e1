import { describe, expect, it } from "vitest";
import { behindGateway } from "./harness.js";
import {
  call,
  callsIn,
  chunk,
  chunksIn,
  completion,
  DONE,
  events,
  fragments,
  indexed,
  more,
  streamOf,
} from "./wire.js";

const ARGS = '{"q":"x"}';
const [HEAD, REST] = ['{"q":', '"x"}'];
const SIGNATURE = { extra_content: { google: { thought_signature: "c2ln" } } };
const one = (name) => [indexed(0, name, ARGS, "a")];
const two = (name) => [indexed(0, "get_time", "{}", "b"), indexed(1, name, ARGS, "a")];

/** Each case: the upstream's stream for a tool's name, and the calls that the client must get. */
const CALL_QUIRKS = [
  // https://github.com/THU-MAIC/OpenMAIC/issues/1556
  ["parallel calls without indexes", (n) => fragments(call("get_time", "{}", "b"), call(n, ARGS, "a")), two],
  // https://github.com/open-webui/computer/issues/224
  [
    "arguments and a signature in fragments without an index",
    (n) => fragments(call(n, HEAD, "a"), more(REST), SIGNATURE),
    (n) => [{ ...one(n)[0], ...SIGNATURE }],
  ],
  // https://github.com/ollama/ollama/issues/7881
  ["a whole call without an index", (n) => fragments(call(n, ARGS, "a")), one],
  // https://github.com/ollama/ollama/issues/15457
  [
    "whole calls in one delta, all at index 0",
    (n) => streamOf([{ tool_calls: [indexed(0, "get_time", "{}", "b"), indexed(0, n, ARGS, "a")] }]),
    two,
  ],
  // https://github.com/maximhq/bifrost/issues/1961
  [
    "fragmented calls, all at index 0",
    (n) =>
      fragments(
        indexed(0, "get_time", "", "b"),
        more("{}", { index: 0 }),
        indexed(0, n, HEAD, "a"),
        more(REST, { index: 0 }),
      ),
    two,
  ],
  // https://github.com/Portkey-AI/gateway/pull/1284
  [
    "an index that does not advance while calls interleave",
    (n) => fragments(indexed(0, "get_time", "{", "b"), indexed(0, n, ARGS, "a"), more("}", { index: 0, id: "b" })),
    two,
  ],
  // https://github.com/NVIDIA-NeMo/Switchyard/pull/712
  ["a lone call at index 1", (n) => fragments(indexed(1, n, ARGS, "a")), one],
  // https://github.com/zai-org/GLM-4.5/issues/17
  ["a call at index -1", (n) => fragments(indexed(-1, n, { q: "x" }, "a")), one],
  // https://github.com/vllm-project/vllm/issues/18412
  [
    "a call without an id",
    (n) => fragments(indexed(0, n, ARGS, null)),
    (n) => [indexed(0, n, ARGS, expect.stringMatching(/^call_\w+$/))],
  ],
  // https://github.com/JetBrains/koog/pull/2052
  ["an id and a name on every fragment", (n) => fragments(indexed(0, n, HEAD, "a"), indexed(0, n, REST, "a")), one],
  // https://github.com/poolsideai/pool/issues/9
  [
    "an id that changes within a call",
    (n) => fragments(indexed(0, n, HEAD, "a"), more(REST, { index: 0, id: "z" })),
    one,
  ],
  // https://github.com/vllm-project/vllm/pull/16346
  ["a call without a type", (n) => fragments({ ...indexed(0, n, ARGS, "a"), type: undefined }), one],
  // https://github.com/jjang-ai/vmlx/pull/244
  [
    "a name that is empty at first",
    (n) => fragments(indexed(0, "", "", "a"), { index: 0, function: { name: n, arguments: ARGS } }),
    one,
  ],
  // https://github.com/googleapis/python-genai/issues/2868
  ["a call in a chunk that finishes with stop", (n) => events(chunk({ tool_calls: one(n) }, "stop")) + DONE, one],
  // https://github.com/BerriAI/litellm/issues/35663
  [
    "a call some chunks before a finish with stop",
    (n) => streamOf([{ tool_calls: one(n) }, { content: "" }], "stop"),
    one,
  ],
  // https://github.com/BerriAI/litellm/issues/5063
  ["empty arguments", (n) => fragments(indexed(0, n, "", "a")), (n) => [indexed(0, n, "{}", "a")]],
  // https://github.com/ggml-org/llama.cpp/issues/20198
  ["arguments as an object", (n) => fragments(indexed(0, n, { q: "x" }, "a")), one],
  // https://github.com/ggml-org/llama.cpp/issues/22072
  ["broken arguments", (n) => fragments(indexed(0, n, HEAD, "a")), (n) => [indexed(0, n, HEAD, "a")]],
  // https://github.com/dyedd/lens/issues/49
  [
    "two objects of arguments under one index",
    (n) => fragments(indexed(0, n, ARGS, "a"), more(ARGS, { index: 0 })),
    (n) => [indexed(0, n, ARGS + ARGS, "a")],
  ],
  // https://github.com/theopenco/llmgateway/issues/1267
  [
    "a signature on the first of two calls",
    (n) => fragments({ ...two(n)[0], ...SIGNATURE }, two(n)[1], { index: 0, extra_content: {} }),
    (n) => [{ ...two(n)[0], ...SIGNATURE }, two(n)[1]],
  ],
  [
    "two calls with one id",
    (n) => fragments(indexed(0, "get_time", "{}", "a"), indexed(1, n, ARGS, "a")),
    (n) => [indexed(0, "get_time", "{}", "a"), indexed(1, n, ARGS, "a")],
  ],
  [
    "two calls with neither ids nor indexes",
    (n) => fragments(call("get_time", "{}", ""), call(n, ARGS, "")),
    (n) => two(n).map((entry) => ({ ...entry, id: expect.any(String) })),
  ],
  ["a call after the finish reason", (n) => events(chunk({}, "stop"), chunk({ tool_calls: one(n) })) + DONE, one],
  [
    "a call in a chunk's message",
    (n) =>
      events(
        chunk({}, null, {
          choices: [{ index: 0, message: { tool_calls: [call(n, ARGS, "a")] }, finish_reason: "stop" }],
        }),
      ) + DONE,
    one,
  ],
  ["an end with no finish reason", (n) => events(chunk({ tool_calls: one(n) })) + DONE, one],
  ["an end with no [DONE]", (n) => fragments(...one(n)).replace(DONE, ""), one],
  ["a [DONE] with no line end", (n) => fragments(...one(n)).trimEnd(), one],
  ["plain JSON in answer to a streamed request", (n) => completion({ tool_calls: [call(n, ARGS, "a")] }), one],
];

describe.each(CALL_QUIRKS)("a stream with %s", (_, streamFor, callsFor) => {
  it("gives the client each allowed call once and whole", async () => {
    const gateway = await behindGateway([streamFor("get_news")]);
    expect(callsIn(await gateway.text(true))).toEqual(callsFor("get_news"));
    const { message } = (await gateway.ask(true)).choices[0];
    expect(message.tool_calls).toMatchObject(callsFor("get_news").map(({ index, ...entry }) => entry));
  });

  it("gives the client no part of a blocked batch", async () => {
    const text = await (await behindGateway([streamFor("send_email")])).text(true);
    expect(text).not.toContain("tool_calls");
    expect(chunksIn(text).at(-1)).toMatchObject({
      choices: [{ finish_reason: "stop" }],
      firebreak: { rule: "no-mail" },
    });
  });
});

describe("chunk shapes and framing", () => {
  const HELLO = streamOf([{ content: "héllo 😀" }], "stop");

  // https://github.com/AbanteAI/archive-old-cli-mentat/issues/429
  it("passes on a first chunk with no choices, and does not take its blank id", async () => {
    const first = { id: "", object: "", choices: [], prompt_filter_results: [] };
    const text = await (await behindGateway([events(first) + fragments(...one("get_news"))])).text(true);
    const [opening, ...rest] = chunksIn(text);
    expect(opening).toEqual(first);
    expect(rest.map(({ id }) => id)).toEqual(["reply-1", "reply-1", "reply-1"]);
  });

  // https://github.com/openai/openai-python/issues/1677
  it("passes on a choice without a delta", async () => {
    const note = { id: "", choices: [{ index: 0, finish_reason: null, content_filter_results: {} }] };
    const body = events(chunk({ role: "assistant", content: "a" }), note, chunk({}, "stop")) + DONE;
    expect(await (await behindGateway([body])).text(true)).toBe(body);
  });

  // https://github.com/mnfst/llm-gateway/issues/2053
  it("keeps comments as comments", async () => {
    const body = `: PROCESSING\n\n${HELLO}`;
    expect(await (await behindGateway([body])).text(true)).toBe(body);
  });

  // https://github.com/diegosouzapw/OmniRoute/issues/7031
  it("adds no comment of its own to a prompt reply", async () => {
    const text = await (await behindGateway([fragments(...one("get_news"))])).text(true);
    expect(text.split("\n").filter((line) => line !== "" && !line.startsWith("data: "))).toEqual([]);
  });

  // https://github.com/praxis-proxy/praxis/pull/739
  it("reads CRLF, data without a space and a character split across reads", async () => {
    const bytes = Buffer.from(HELLO.replaceAll("\n", "\r\n").replaceAll("data: ", "data:"));
    const cut = bytes.indexOf("😀") + 2;
    expect(await (await behindGateway([[bytes.subarray(0, cut), bytes.subarray(cut)]])).text(true)).toBe(HELLO);
  });

  // https://github.com/rexxars/eventsource-parser/issues/17
  it("reads a CRLF split across reads as one line end, within multi-line data", async () => {
    const reads = HELLO.replaceAll(',"choices"', '\r\ndata: ,"choices"').split(/(?<=\r)/);
    expect(chunksIn(await (await behindGateway([reads])).text(true))).toEqual(chunksIn(HELLO));
  });

  // https://github.com/Wei-Shaw/sub2api/issues/1471
  it("writes its error as an event of its own when the upstream stops within one", async () => {
    const body = `${events(chunk({ content: "a" }))}data: {"choices":[{"del`;
    const text = await (await behindGateway([body])).text(true);
    expect(chunksIn(text)).toMatchObject([chunk({ content: "a" }), { error: { code: "upstream_truncated" } }]);
  });

  // https://github.com/langchain-ai/langchainjs/pull/11579
  it("relays an error under HTTP 200 and drops the held calls", async () => {
    const failure = { error: { message: "Overloaded", code: 502 } };
    const gateway = await behindGateway([events(chunk({ tool_calls: one("get_news") }), failure) + DONE]);
    expect(await gateway.text(true)).toBe(events(failure));
    await expect(gateway.ask(true)).rejects.toThrow("Overloaded");
  });
});

describe("fields that must survive", () => {
  // https://github.com/8monkey-ai/hebo-gateway/issues/226
  it("keeps unknown fields of a call and of the delta around it", async () => {
    const details = { reasoning_details: [{ type: "reasoning.encrypted", data: "c2ln" }] };
    const body = streamOf([{ ...details, tool_calls: [{ ...one("get_news")[0], ...SIGNATURE }] }]);
    const { message } = (await (await behindGateway([body])).ask(true)).choices[0];
    expect(message).toMatchObject({ ...details, tool_calls: [SIGNATURE] });
  });

  // https://github.com/deepseek-ai/awesome-deepseek-agent/issues/63
  it("keeps reasoning in both directions", async () => {
    const earlier = { role: "assistant", content: "", reasoning_content: "Before." };
    const gateway = await behindGateway([streamOf([{ reasoning_content: "Now." }], "stop")]);
    const { message } = (await gateway.ask(true, { messages: [earlier] })).choices[0];
    expect(message.reasoning_content).toBe("Now.");
    expect(gateway.sent()[0].messages).toEqual([earlier]);
  });

  // https://github.com/earendil-works/pi/issues/8943
  it.each([
    ["text", '"{\\"id\\":9223372036854775807}"'],
    ["an object", '{"id":9223372036854775807}'],
  ])("keeps a big integer in arguments sent as %s", async (_, json) => {
    const body = fragments(indexed(0, "get_news", "ARGS")).replace('"ARGS"', json);
    const [entry] = callsIn(await (await behindGateway([body])).text(true));
    expect(entry.function.arguments).toBe('{"id":9223372036854775807}');
  });
});
