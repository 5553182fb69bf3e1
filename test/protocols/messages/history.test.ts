import { describe, expect, it } from "vitest";
import { messages } from "../../../src/protocols/messages/index.js";
import { assistant, CACHE, documentOf, edited, parse, read, tool, user } from "./requests.js";
import { decoded } from "./rounds.js";
import { ASK, LOOKUP, MAIL, reply, result, text, thinking } from "./wire.js";

const [TASK] = ASK.messages;
const transcribe = (...steps) => messages.transcribe(parse({}), steps);
const replyStep = async (...content) => ({
  kind: "reply",
  reply: await decoded(false, reply(false, ...content)),
  choice: 0,
});
const replacing = (turns, transcript) => ({
  kind: "replace-turns",
  turns: turns.filter(({ role }) => role === "assistant"),
  messages: transcript,
});

describe("add-tools", () => {
  const add = { kind: "add-tools", tools: [{ name: "own", description: "Runs own.", parameters: { title: "Input" } }] };

  it.each([[undefined], [null], [[]], [[tool("a", CACHE)]]])("adds to the list %j", (tools) => {
    expect(edited({ tools }, () => [add]).tools).toEqual([...(tools ?? []), tool("own")]);
  });

  it.each([
    [1, { type: "tool", name: "a" }, { type: "tool", name: "a" }],
    [1, { type: "tool", name: "b" }, { type: "auto" }],
    [0, { type: "tool", name: "b" }, undefined],
    [0, { type: "any" }, undefined],
    [0, { type: "none" }, { type: "none" }],
  ])("with %i of the app's tools left, turns the choice %j into %j", (left, tool_choice, expected) => {
    const own = [tool("a"), tool("b")];
    const edits = ({ tools }) => [add, { kind: "remove-tools", tools: tools.slice(left) }];
    const request = edited({ tools: own, tool_choice }, edits);
    expect(request.tools).toEqual([...own.slice(0, left), tool("own")]);
    expect(request.tool_choice).toEqual(expected);
  });
});

describe("replace-turns", () => {
  it.each([false, true])("extends the request of a hidden round byte for byte, with stream: %s", async (stream) => {
    const round = { reply: await decoded(stream, reply(stream, thinking("a"), text(""), LOOKUP)), results: ["rain"] };
    const before = Buffer.from(messages.apply(parse({}), [{ kind: "append-round", ...round }])).toString();
    const transcript = transcribe({ kind: "round", ...round }, await replyStep(thinking("b"), text("ref")));
    const body = parse({ messages: [TASK, assistant(thinking("a"), thinking("b"), text("rain")), TASK] });
    const after = Buffer.from(messages.apply(body, [replacing(messages.read(body).turns, transcript)])).toString();
    expect(after.slice(0, before.length - 2)).toBe(before.slice(0, -2));
    expect(JSON.parse(after).messages.slice(1)).toEqual([
      assistant(thinking("a"), LOOKUP),
      user(result(LOOKUP.id, "rain")),
      assistant(thinking("b"), text("ref")),
      TASK,
    ]);
  });

  it("replaces a run of messages among other edits, and keeps its cache marker", async () => {
    const transcript = transcribe(await replyStep(text("ref"), MAIL));
    const history = [TASK, assistant({ ...text("secret"), ...CACHE }), assistant(MAIL), user(result(MAIL.id, "raw"))];
    const request = edited({ messages: history }, ({ turns }) => [
      replacing(turns, transcript),
      { kind: "insert-turn", role: "user", text: "Before.", after: turns[0] },
      { kind: "insert-turn", role: "user", text: "After.", after: turns[2] },
      { kind: "replace-text", part: turns[3].parts[0], text: "hidden" },
    ]);
    expect(request.messages).toEqual([
      TASK,
      { role: "user", content: "Before." },
      assistant(text("ref"), { ...MAIL, ...CACHE }),
      user(result(MAIL.id, "hidden"), text("After.")),
    ]);
  });

  it("keeps an edit to a provider's result within the replaced message", async () => {
    const remote = (words) => [
      { ...LOOKUP, type: "mcp_tool_use" },
      { ...result(LOOKUP.id, [text(words)]), type: "mcp_tool_result" },
    ];
    const transcript = transcribe(await replyStep(...remote("raw"), text("ref")));
    const request = edited({ messages: [assistant(...remote("raw"), text("secret"))] }, ({ turns }) => [
      replacing(turns, transcript),
      { kind: "replace-text", part: turns[0].parts[0], text: "clean" },
    ]);
    expect(request.messages).toEqual([assistant(...remote("clean"), text("ref"))]);
  });

  it.each([
    ["Blocked.", [assistant(text("Blocked."))]],
    [" ", []],
  ])("writes no empty message for a blank reply and the text %j", async (words, expected) => {
    const transcript = transcribe(await replyStep(text("\n")), { kind: "text", role: "assistant", text: words });
    const request = edited({ messages: [TASK, assistant(text("x"))] }, ({ turns }) => [replacing(turns, transcript)]);
    expect(request.messages).toEqual([TASK, ...expected]);
  });
});

it("asks a question with no tools and no history", () => {
  const body = messages.ask({ model: "scripted", system: "Be brief.", user: "Go on." });
  expect(JSON.parse(Buffer.from(body).toString())).toEqual({ ...ASK, max_tokens: 4096, system: "Be brief." });
});

describe("opaque turns", () => {
  const image = { type: "image", source: { type: "url", url: "https://a.example/a.png" } };
  const cited = { ...text("So it says."), citations: [{ type: "char_location", cited_text: "quoted" }] };
  const found = (...content) => ({ type: "search_result", source: "kb", title: "Hit", content });
  const plain = documentOf({ type: "text", data: "body" }, { title: "T", citations: { enabled: true } });

  it.each([
    [user(result("a", "words"), image, text("See.")), [false, true]],
    [user(result("a", "words"), image), [true]],
    [user(result("a", [text("words"), image]), result("b", "words")), [true, false]],
    [user(result("a", [cited])), [true]],
    [user(documentOf({ type: "url", url: "https://a.example/a.pdf" }, { title: "T" }), text("Read.")), [true, false]],
    [user(documentOf({ type: "content", content: [text("words"), image] })), [true]],
    [user(found(cited)), [true]],
    [
      user(plain, found(text("words")), result("a", [{ type: "tool_reference", tool_name: "f" }])),
      [false, false, false],
    ],
    [assistant({ ...result("a", [text("words")]), type: "mcp_tool_result" }, text("So.")), [true, false]],
    [assistant(cited), [true]],
    [assistant(thinking("hm"), { ...text("So."), citations: [] }), [false]],
  ])("of %j are %j", (message, expected) => {
    expect(read({ messages: [message] }).turns.map(({ opaque }) => opaque === true)).toEqual(expected);
  });
});
