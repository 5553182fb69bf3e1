import { describe, expect, it } from "vitest";
import { chat } from "../../../src/protocols/chat/index.js";
import { parseJsonDocument } from "../../../src/protocols/json-parse.js";

const documentOf = (text) => parseJsonDocument(Buffer.from(text), 64);
const read = (request) => chat.read(documentOf(JSON.stringify({ model: "m", messages: [], ...request })));
const user = (content) => ({ role: "user", content });
const result = (id) => ({ role: "tool", tool_call_id: id, content: "" });
const calling = (id, ...names) => ({
  role: "assistant",
  tool_calls: names.map((name) => ({ id, type: "function", function: { name, arguments: "{}" } })),
});
const answered = (messages) =>
  read({ messages }).turns.flatMap((turn) => (turn.role === "tool" ? [turn.call?.name] : []));

describe("reading a chat request", () => {
  it("names the hosted tools that are offered", () => {
    const request = { tools: [{ type: "mcp" }, { google_search: {} }], web_search_options: {}, data_sources: [{}] };
    expect(read(request).hostedTools).toEqual(["mcp", "google_search", "web_search", "data_sources"]);
  });

  it("takes an attached file for text that it cannot see", () => {
    expect(read({ messages: [user([{ type: "file", file: { file_id: "file_0" } }])] }).unseenInput).toBe(true);
  });

  it("finds the text of every kind of part, and leaves a prediction out", () => {
    const parts = [{ type: "image_url", image_url: {} }, { type: "text", text: "b" }, { type: "new", text: "c" }, "d"];
    const { turns, unseenInput } = read({
      messages: [{ role: "developer", content: "a" }, user(parts)],
      prediction: { type: "content", content: "e" },
    });
    expect(turns.map(({ role, parts }) => [role, ...parts.map(({ text }) => text)])).toEqual([
      ["system", "a"],
      ["user", "b", "c", "d"],
    ]);
    expect(unseenInput).toBe(false);
  });

  it("links a result to the very call of the nearest earlier turn with its id", () => {
    const messages = [result("x"), calling("x", "one"), result("x"), calling("x", "two"), result("x"), result("y")];
    expect(answered(messages)).toEqual([undefined, "one", "two", undefined]);
    const { turns } = read({ messages });
    expect(turns[4].call).toBe(turns[3].calls[0]);
  });

  it.each(["x", "", undefined])("links results in order when a turn's calls all have the id %j", (id) => {
    expect(answered([calling(id, "one", "two"), result(id), result(id)])).toEqual(["one", "two"]);
  });

  it("reads legacy, custom and unknown calls", () => {
    const custom = { id: "c", type: "custom", custom: { name: "shell", input: "ls" } };
    const { turns } = read({
      messages: [
        { role: "assistant", function_call: { name: "look", arguments: "" } },
        { role: "function", name: "look", content: null },
        { role: "assistant", tool_calls: [custom, { id: "u", type: "robot", robot: { go: 1 } }] },
      ],
    });
    expect(turns[1].call).toEqual({ name: "look", format: "json", arguments: "{}" });
    expect(turns[2].calls).toEqual([
      { id: "c", name: "shell", format: "text", arguments: "ls" },
      { id: "u", name: "robot", format: "json", arguments: '{"go":1}' },
    ]);
  });

  it("reads every form of tool, whatever keys its schema has", () => {
    const parameters = { properties: { Name: {}, name: {}, Content: {} } };
    const { tools } = read({
      tools: [
        { type: "function", function: { name: "a", description: "A", parameters } },
        { type: "custom", custom: { name: "b" } },
      ],
      functions: [{ name: "c" }],
      metadata: { Role: "x", role: "y" },
    });
    expect(tools).toMatchObject([
      {
        name: "a",
        parameters,
        path: ["tools", 0],
        description: { text: "A", path: ["tools", 0, "function", "description"] },
      },
      { name: "b", path: ["tools", 1] },
      { name: "c", path: ["functions", 0] },
    ]);
  });

  it.each([
    { web_search_options: {} },
    { data_sources: [{ type: "search" }] },
    { tools: [{ type: "web_search" }] },
    { messages: [user([{ type: "tool_result", content: "text" }])] },
  ])("knows that the model reads more than it can see in %j", (request) => {
    expect(read(request).unseenInput).toBe(true);
  });

  it.each([
    [{ messages: "hi" }, "invalid_request", "messages must be an array"],
    [{ stream: "true" }, "invalid_request", "stream must be true or false"],
    [{ messages: [{ role: "ipython" }] }, "invalid_request", "messages[0].role must be"],
    [{ messages: [user({ text: "x" })] }, "invalid_request", "messages[0].content must be"],
    [{ messages: [user([{ text: ["x"] }])] }, "invalid_request", "messages[0].content[0].text must be"],
    [{ messages: [{ role: "tool", Content: "x" }] }, "invalid_request", 'write "content"'],
    [{ messages: [user([{ text: "x", TEXT: "y" }])] }, "duplicate_key", '"TEXT"'],
    [{ Messages: [] }, "duplicate_key", '"Messages"'],
    [{ meſſages: [] }, "duplicate_key", '"meſſages"'],
  ])("refuses %j", (request, code, message) => {
    expect(() => read(request)).toThrow(expect.objectContaining({ code, message: expect.stringContaining(message) }));
  });
});

describe("editing a chat request", () => {
  const body = documentOf('{"seed": 9223372036854775807, "messages": [{"role":"user", "x":1.0, "content":"old"}]}');

  it("forwards the same bytes when there is no edit", () => {
    expect(chat.apply(body, [])).toBe(body.bytes);
  });

  it("changes nothing but the replaced text", () => {
    const [part] = chat.read(body).turns[0].parts;
    const edited = chat.apply(body, [{ kind: "replace-text", part, text: "new" }]);
    expect(Buffer.from(edited).toString()).toBe(body.text.replace("old", "new"));
  });
});
