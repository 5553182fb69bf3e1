import { describe, expect, it } from "vitest";
import { through } from "./direct.js";
import { call, chunk, chunksIn, completion, DONE, events, replyOf, streamOf } from "./wire.js";

/** Turns the word "REF" into "value", so it holds each word back until it ends. */
function filter() {
  let held = "";
  const expand = (text) => text.replaceAll("REF", "value");
  return {
    push(text) {
      const all = held + text;
      held = all.slice(all.lastIndexOf(" ") + 1);
      return expand(all.slice(0, all.length - held.length));
    },
    end: () => expand(held),
  };
}

const messagesIn = (stream, text, index = 0) =>
  stream
    ? chunksIn(text).flatMap(({ choices }) => choices.filter((c) => c.index === index).map(({ delta }) => delta))
    : [JSON.parse(text).choices[index].message];

const shown = (stream, text, index = 0) =>
  messagesIn(stream, text, index)
    .flatMap(({ content }) => content ?? "")
    .map((part) => part.text ?? part)
    .join("");

describe.each([false, true])("a filtered reply with stream: %s", (stream) => {
  it("keeps its bytes when the filter changes nothing", async () => {
    const bodies = [replyOf(stream, { content: "Café " }).replace("é", "\\u00e9")];
    expect((await through(stream, bodies, { filter })).text).toBe(bodies[0]);
  });

  it("has each round filtered, but not the reasoning or the notice", async () => {
    const bodies = ["REF", "Then REF"].map((content) =>
      replyOf(stream, { content, reasoning: "REF?", tool_calls: [call("a")] }),
    );
    const { text } = await through(stream, bodies, { filter, ending: () => ({ notices: new Map([[0, "No REF."]]) }) });
    expect(shown(stream, text)).toBe("value\n\nThen value\n\nNo REF.");
    expect(text).toContain("REF?");
  });

  it("has its parts filtered as one text", async () => {
    const content = ["A R", "EF"].map((text) => ({ type: "text", text }));
    expect(shown(stream, (await through(stream, [replyOf(stream, { content })], { filter })).text)).toBe("A value");
  });

  it.each([{ refusal: "Not REF" }, { audio: { transcript: "Say REF" } }])("has %j filtered", async (message) => {
    const { text } = await through(stream, [replyOf(stream, message)], { filter });
    expect([text.includes("REF"), text.includes("value")]).toEqual([false, true]);
  });

  it("has a filter for each choice", async () => {
    const pieces = ["R", "a R", "EF", "EF"].map((content, at) =>
      chunk({ content }, at > 1 ? "stop" : null, { index: at % 2 }),
    );
    const body = stream ? events(...pieces) + DONE : completion({ content: "REF" }, { content: "a REF" });
    const { text } = await through(stream, [body], { filter });
    expect([0, 1].map((index) => shown(stream, text, index))).toEqual(["value", "a value"]);
  });

  it.each([
    ["function", (args) => ({ tool_calls: [call("a", "[]"), { ...call("b", args), signature: "s" }] })],
    ["custom", (input) => ({ tool_calls: [{ id: "c", type: "custom", custom: { name: "b", input } }] })],
    ["legacy", (args) => ({ function_call: { name: "b", arguments: args } })],
  ])("carries new arguments for a %s call", async (_, messageFor) => {
    const ending = ({ choices }) => ({ arguments: new Map([[choices[0].calls.at(-1), '{"x":"new"}']]) });
    const { text } = await through(stream, [replyOf(stream, messageFor('{"x":"REF"}'))], { ending });
    expect(messagesIn(stream, text).at(stream ? -2 : 0)).toMatchObject(messageFor('{"x":"new"}'));
  });
});

describe("a filtered stream", () => {
  it("sends text as the filter gives it, and the rest before the calls", async () => {
    const body = streamOf([{ content: "See R" }, { content: "EF" }, { tool_calls: [call("a")] }]);
    const { writes } = await through(true, [body], { filter });
    expect(writes.map((write) => shown(true, write))).toEqual(["", "See ", "", "value", ""]);
    expect(writes.at(-1)).toContain("call_a");
  });

  it("filters the copy of the message that some servers put in each chunk", async () => {
    const choices = [{ index: 0, delta: { content: "REF" }, message: { content: "REF" }, finish_reason: "stop" }];
    const { text } = await through(true, [events(chunk({}, null, { choices })) + DONE], { filter });
    expect(text).not.toContain("REF");
    expect(chunksIn(text).at(-1).choices[0]).toEqual({ index: 0, delta: {}, finish_reason: "stop" });
  });
});
