import { describe, expect, it } from "vitest";
import { responses } from "../../../src/protocols/responses/index.js";
import { memoryStore } from "../../../src/store/memory.js";
import { documentOf, functionCall, message, reasoning, replyOf } from "./wire.js";

const user = (content) => ({ role: "user", content });
const reference = ({ id }) => ({ type: "item_reference", id });
const result = (name, output) => ({ type: "function_call_output", call_id: `call_${name}`, output });
const HIDDEN = [reasoning("rs_hidden"), functionCall("inspect_variable")];
const FINAL = [reasoning("rs_final"), message("Sending."), functionCall("send", { body: "REF" })];
const ECHO = [FINAL[0], FINAL[1], functionCall("send", { body: "expanded" })];

async function open(body, memory = memoryStore()) {
  const document = documentOf(body);
  const restored = await responses.restore(document, responses.read(document), memory);
  const { turns } = restored.conversation;
  const sent = (...edits) => Buffer.from(restored.apply(edits)).toString();
  const replacing = (messages) => ({
    kind: "replace-turns",
    turns: turns.filter(({ role }) => role === "assistant"),
    messages,
  });
  return { ...restored, document, turns, sent, replacing, json: (...edits) => JSON.parse(sent(...edits)) };
}

async function exchange(body, memory) {
  const first = await open({ ...body, input: [user("Go.")] }, memory);
  const round = { reply: await replyOf(HIDDEN, "resp_hidden"), results: ["value"] };
  const reply = await replyOf(FINAL, "resp_final");
  await first.commit?.(round.reply, round.results);
  await first.commit?.(reply, []);
  const steps = [
    { kind: "round", ...round },
    { kind: "reply", reply, choice: 0 },
  ];
  return {
    last: first.sent({ kind: "append-round", ...round }),
    messages: responses.transcribe(first.document, steps),
  };
}

describe("replacing a reply with its transcript", () => {
  it.each([
    ["items", {}, ECHO],
    ["unstored items", { store: false }, ECHO],
    ["references", {}, ECHO.map(reference)],
    ["references after a streamed round", {}, [HIDDEN[0], { id: "msg_firebreak_spacer_1" }, ...ECHO].map(reference)],
  ])("extends the last upstream request when the client echoes %s", async (_, body, echo) => {
    const memory = memoryStore();
    const { last, messages } = await exchange(body, memory);
    const next = await open({ ...body, input: [user("Go."), ...echo, result("send", "ok")] }, memory);
    const sent = next.sent(next.replacing(messages));
    expect(sent.startsWith(last.slice(0, -"]}".length))).toBe(true);
    expect(JSON.parse(sent).input).toEqual([
      user("Go."),
      ...messages.map((json) => JSON.parse(json)),
      result("send", "ok"),
    ]);
  });

  it("leaves a chained reply to the provider", async () => {
    const memory = memoryStore();
    const { messages } = await exchange({}, memory);
    const body = { previous_response_id: "resp_final", input: [result("send", "ok"), user("More."), user("Now.")] };
    const next = await open(body, memory);
    expect(next.json(next.replacing(messages))).toEqual(body);
  });

  it("combines with edits of the turns around it", async () => {
    const next = await open({ input: [user("Go."), ...ECHO, result("send", "ok")] });
    const { input } = next.json(
      next.replacing(responses.transcribe(next.document, [{ kind: "text", role: "assistant", text: "True." }])),
      { kind: "insert-turn", role: "system", text: "Note.", after: next.turns[0] },
      { kind: "replace-text", part: next.turns.at(-1).parts[0], text: "REF" },
    );
    expect(input.map((item) => item.content ?? item.output)).toEqual(["Go.", "Note.", "True.", "REF"]);
  });

  it("does not repeat a hosted tool's item", async () => {
    const output = [reasoning(), { id: "ws_1", type: "web_search_call" }, reasoning("rs_2"), message("Found.")];
    const next = await open({ input: [user("Go."), ...output] });
    const messages = responses.transcribe(next.document, [{ kind: "reply", reply: await replyOf(output), choice: 0 }]);
    expect(next.json(next.replacing(messages)).input).toEqual([user("Go."), ...output]);
  });
});

describe("a chain with a hidden round", () => {
  it.each([false, true])("remembers turns as they arrived, and unseenInput: %s", async (unseenInput) => {
    const memory = memoryStore();
    const first = await open({ input: [user("Go."), functionCall("read"), result("read", "page")] }, memory);
    await first.commit({ ...(await replyOf(HIDDEN, "resp_hidden")), unseenInput }, ["value"]);
    await first.commit(await replyOf([message("Done.")], "resp_final"), []);

    const next = await open({ previous_response_id: "resp_hidden", input: "More." }, memory);
    const texts = next.turns.map(({ parts, calls }) => parts[0]?.text ?? calls[0].name);
    expect(texts).toEqual(["Go.", "read", "page", "Done.", "More."]);
    expect(next.turns.some(({ opaque }) => opaque)).toBe(false);
    expect(next.conversation.unseenInput).toBe(unseenInput);
    expect(next.json()).toEqual({ previous_response_id: "resp_final", input: [user("More.")] });
  });
});

describe("adding tools", () => {
  const tool = (name) => ({ type: "function", name });
  const OWN = { name: "own", description: "Ours.", parameters: { type: "object" } };
  const own = { type: "function", ...OWN, strict: false };
  const [a, b] = [tool("a"), tool("b")];
  const allowed = (mode, ...tools) => ({ type: "allowed_tools", mode, tools });

  it.each([
    [{}, [], { tools: [own] }],
    [{ tools: null }, [], { tools: [own] }],
    [{ tools: [a], tool_choice: a }, [], { tools: [a, own], tool_choice: a }],
    [{ tools: [a], tool_choice: "required" }, ["a"], { tools: [own] }],
    [{ tools: [a], tool_choice: "none" }, ["a"], { tools: [own], tool_choice: "none" }],
    [
      { tools: [a, b], tool_choice: allowed("required", a, b) },
      ["b"],
      { tools: [a, own], tool_choice: allowed("required", a, tool("own")) },
    ],
    [
      { tools: [a, b], tool_choice: allowed("required", b) },
      ["b"],
      { tools: [a, own], tool_choice: allowed("auto", tool("own")) },
    ],
  ])("to %j while removing %j", async (body, names, expected) => {
    const { json, conversation } = await open({ ...body, input: "Hi." });
    const tools = conversation.tools.filter(({ name }) => names.includes(name));
    expect(json({ kind: "add-tools", tools: [OWN] }, { kind: "remove-tools", tools })).toEqual({
      ...expected,
      input: "Hi.",
    });
  });
});

it("asks a question that is not stored", () => {
  const document = documentOf(Buffer.from(responses.ask({ model: "m", system: "Extract.", user: "Text." })).toString());
  expect(document.value.store).toBe(false);
  expect(responses.read(document)).toMatchObject({
    model: "m",
    stream: false,
    tools: [],
    turns: [
      { role: "system", parts: [{ text: "Extract." }] },
      { role: "user", parts: [{ text: "Text." }] },
    ],
  });
});

it.each([
  [false, [result("read", "page")]],
  [false, [result("read", [{ type: "input_text", text: "page" }])]],
  [false, [{ type: "shell_call_output", output: [{ stdout: "page", outcome: { type: "exit" } }] }]],
  [true, [result("read", [{ type: "input_image", image_url: "https://img.example/a" }])]],
  [true, [result("read", { text: "page", title: "more" })]],
  [true, [user([{ type: "input_file", file_id: "f" }])]],
  [true, [{ type: "computer_call_output", output: { type: "computer_screenshot" } }]],
  [true, [{ type: "file_search_call", id: "fs_1", results: [{ text: "page" }] }]],
  [
    true,
    [
      { type: "shell_call", call_id: "c", environment: { type: "container_auto" } },
      { type: "shell_call_output", call_id: "c", output: [{ stdout: "page" }] },
    ],
  ],
])("opaque is %s for %j", (opaque, input) => {
  expect(responses.read(documentOf({ input })).turns.at(-1).opaque ?? false).toBe(opaque);
});
