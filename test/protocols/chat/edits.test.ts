import { describe, expect, it } from "vitest";
import { chat } from "../../../src/protocols/chat/index.js";
import { requestOf, through } from "./direct.js";
import { call, completion, replyOf } from "./wire.js";

const OWN = { name: "peek", description: "Peeks.", parameters: { type: "object" } };
const OWN_TOOL = { type: "function", function: OWN };
const tool = (name) => ({ type: "function", function: { name } });
const allowing = (mode, ...names) => ({ type: "allowed_tools", allowed_tools: { mode, tools: names.map(tool) } });
const say = (role, content) => ({ role, content });
const applied = (body, edits) => Buffer.from(chat.apply(body, edits)).toString();

describe("adding tools", () => {
  const both = [tool("a"), tool("b")];
  const kept = [tool("b"), OWN_TOOL];

  it.each([
    ["no list", {}, { tools: [OWN_TOOL] }],
    ["a null list and no choice", { tools: null, tool_choice: "none" }, { tools: [OWN_TOOL], tool_choice: "none" }],
    ["legacy functions", { functions: [{ name: "a" }, { name: "b" }] }, { functions: [{ name: "b" }, OWN] }],
    ["a forced tool", { tools: both, tool_choice: tool("b") }, { tools: kept, tool_choice: tool("b") }],
    [
      "allowed tools",
      { tools: both, tool_choice: allowing("required", "a", "b") },
      { tools: kept, tool_choice: allowing("required", "b", "peek") },
    ],
    [
      "every allowed tool removed",
      { tools: both, tool_choice: allowing("required", "a") },
      { tools: kept, tool_choice: allowing("auto", "peek") },
    ],
    [
      "every tool removed",
      { tools: [tool("a")], tool_choice: "required", parallel_tool_calls: false },
      { tools: [OWN_TOOL], parallel_tool_calls: false },
    ],
  ])("leaves a request that can be answered, given %s", (_, before, after) => {
    const body = requestOf(before);
    const tools = chat.read(body).tools.filter(({ name }) => name === "a");
    const edits = [
      { kind: "add-tools", tools: [OWN] },
      { kind: "remove-tools", tools },
    ];
    expect(JSON.parse(applied(body, edits))).toEqual(requestOf(after).value);
  });
});

describe.each([false, true])("a transcript of replies with stream: %s", (stream) => {
  it("makes the next request extend the one with the hidden round", async () => {
    const bodies = [{ reasoning_content: "Hm.", tool_calls: [call("peek")] }, { content: "It is REF." }];
    const { replies } = await through(
      stream,
      bodies.map((message) => replyOf(stream, message)),
    );
    const round = { reply: replies[0], results: ["REF"] };
    const first = requestOf();
    const sent = applied(first, [{ kind: "append-round", ...round }]);
    const messages = chat.transcribe(first, [
      { kind: "round", ...round },
      { kind: "reply", reply: replies[1], choice: 0 },
    ]);

    const rest = [say("assistant", "It is 4."), say("user", "More.")];
    const next = requestOf({ messages: [...first.value.messages, ...rest] });
    const turns = [chat.read(next).turns[1]];
    expect(applied(next, [{ kind: "replace-turns", turns, messages }])).toBe(
      `${sent.slice(0, -2)},${JSON.stringify([say("assistant", "It is REF."), rest[1]]).slice(1)}}`,
    );
  });

  it("keeps signatures and drops what a provider will not take back", async () => {
    const kept = {
      reasoning_details: [{ data: "x" }],
      tool_calls: [{ ...call("a"), extra_content: { signature: "s" } }],
    };
    const message = {
      ...kept,
      refusal: null,
      annotations: [{ type: "url_citation" }],
      audio: { id: "au", data: "AA" },
    };
    const { replies } = await through(stream, [replyOf(stream, message)]);
    const [json] = chat.transcribe(requestOf(), [{ kind: "reply", reply: replies[0], choice: 0 }]);
    expect(JSON.parse(json)).toEqual({ role: "assistant", content: null, ...kept, audio: { id: "au" } });
  });

  it("has the id that the client got for a call that came with a blank one", async () => {
    const { replies, text } = await through(stream, [replyOf(stream, { tool_calls: [call("a", "{}", "")] })]);
    const [json] = chat.transcribe(requestOf(), [{ kind: "reply", reply: replies[0], choice: 0 }]);
    expect(text.replaceAll(" ", "")).toContain(`"id":"${JSON.parse(json).tool_calls[0].id}"`);
  });
});

describe("replacing turns", () => {
  it("writes the chosen reply, with empty content when it has neither text nor calls", async () => {
    const { replies } = await through(false, [completion({ content: "One." }, {})]);
    const steps = [{ kind: "reply", reply: replies[0], choice: 1 }];
    expect(chat.transcribe(requestOf(), steps)).toEqual([JSON.stringify(say("assistant", ""))]);
  });

  it("combines with edits to its neighbours", () => {
    const body = requestOf({ messages: ["user", "assistant", "assistant", "user"].map((role) => say(role, "old")) });
    const { turns } = chat.read(body);
    const messages = chat.transcribe(body, [{ kind: "text", role: "assistant", text: "new" }]);
    const edited = applied(body, [
      { kind: "replace-turns", turns: turns.slice(1, 3), messages },
      { kind: "insert-turn", role: "system", text: "before", after: turns[0] },
      { kind: "insert-turn", role: "system", text: "after", after: turns[2] },
      { kind: "replace-text", part: turns[3].parts[0], text: "hidden" },
    ]);
    expect(JSON.parse(edited).messages.map(({ content }) => content)).toEqual([
      "old",
      "before",
      "new",
      "after",
      "hidden",
    ]);
  });
});

it("asks a question with no tools, no stream and no storage", () => {
  const body = JSON.parse(Buffer.from(chat.ask({ model: "m", system: "S", user: "U" })).toString());
  expect(body).toEqual({ model: "m", messages: [say("system", "S"), say("user", "U")] });
});

describe("opaque turns", () => {
  const text = { type: "text", text: "t" };
  const opacityOf = (fields) => {
    const calling = { role: "assistant", tool_calls: [call("a")] };
    const messages = [calling, { role: "tool", tool_call_id: "call_a", content: "t", ...fields }];
    return chat.read(requestOf({ messages })).turns[1].opaque;
  };

  it.each([
    { content: [text, { type: "image_url", image_url: { url: "data:," } }] },
    { role: "user", content: [{ type: "input_audio", input_audio: { data: "AA" } }] },
    { role: "function", content: [{ type: "file", file: { file_id: "f" } }] },
    { content: [{ ...text, title: "words" }] },
    { images: ["AA"] },
    { name: "other words" },
  ])("include %j", (fields) => expect(opacityOf(fields)).toBe(true));

  it.each([
    {},
    { name: "a", is_error: true, images: null },
    { content: [{ ...text, cache_control: { type: "ephemeral" } }] },
  ])("do not include %j", (fields) => expect(opacityOf(fields)).toBeUndefined());
});
