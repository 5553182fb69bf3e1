import { describe, expect, it } from "vitest";
import { responses } from "../../../src/protocols/responses/index.js";
import { sse } from "../../support/gateway.js";
import { decoded, events, functionCall, message, parseEvents, response } from "./wire.js";

/** Holds back the last word. */
function censor() {
  let held = "";
  const clean = (text) => text.replaceAll("secret", "[gone]");
  return {
    push(text) {
      const all = held + text;
      const cut = all.lastIndexOf(" ") + 1;
      held = all.slice(cut);
      return clean(all.slice(0, cut));
    },
    end: () => clean(held),
  };
}

/** What the client gets of upstream bodies, one for each round. */
async function written(bodies, { stream, filter, args }) {
  let text = "";
  const write = (data = "") => {
    text += Buffer.from(data).toString();
  };
  const writer = responses.writer({ stream }, { started: false, write, end: write }, filter);
  let reply = null;
  for (const body of bodies) {
    for await (const event of decoded(body, stream)) {
      if (event.kind === "pass") await writer.pass(event.piece);
      else reply = event.reply;
    }
  }
  await writer.finish(reply, { notices: new Map(), arguments: args && new Map([[reply.choices[0].calls[0], args]]) });
  return text;
}

const streamOf = (list) => sse(list, { done: false });
const deltasOf = (text) =>
  parseEvents(text)
    .filter(({ type }) => type.endsWith(".delta"))
    .map(({ delta }) => delta)
    .join("");

describe.each([false, true])("with stream: %s", (stream) => {
  const bodyOf = (output) => (stream ? streamOf(events(output)) : JSON.stringify(response(output), null, 1));
  const outputOf = (text) => (stream ? parseEvents(text).at(-1).response : JSON.parse(text)).output;

  it("filters the text of every round", async () => {
    const rounds = [[message("One secret"), functionCall("own")], [message("two secret", "msg_2")]];
    const text = await written(rounds.map(bodyOf), { stream, filter: censor });
    expect(text).not.toContain("secret");
    expect(outputOf(text)).toEqual([message("One [gone]"), message("two [gone]", "msg_2")]);
    if (stream) expect(deltasOf(text)).toBe("One [gone]two [gone]");
  });

  it("keeps the bytes when the filter changes nothing", async () => {
    const bodies = [bodyOf([message("Plain.\n"), functionCall("look")])];
    const filter = () => ({ push: (text) => text, end: () => "" });
    expect(await written(bodies, { stream, filter })).toBe(await written(bodies, { stream }));
  });

  it.each([
    [functionCall("send", { body: "REF" }), '{"body":"value"}'],
    [{ type: "custom_tool_call", name: "note", input: "REF" }, "value"],
    [{ type: "shell_call", action: { commands: ["REF"], timeout_ms: 5 } }, '{"commands":["value"]}'],
    [
      { type: "local_shell_call", action: { command: ["ls"], working_directory: "REF" } },
      '{"command":["ls"],"cwd":"value"}',
    ],
    [
      { type: "apply_patch_call", operation: { type: "create_file", diff: "REF" } },
      '{"diff":"value","action":"create"}',
    ],
    [{ type: "computer_call", action: { type: "type", text: "REF" } }, '{"actions":[{"type":"type","text":"value"}]}'],
    [{ type: "tool_search_call", arguments: { query: "REF" } }, '{"query":"value"}'],
    [{ type: "future_call", note: "REF" }, '{"type":"future_call","note":"value"}'],
  ])("rewrites every copy of a $type", async (item, args) => {
    const text = await written([bodyOf([item])], { stream, args });
    expect(text).not.toContain("REF");
    expect(outputOf(text)).toEqual([JSON.parse(JSON.stringify(item).replace("REF", "value"))]);
  });

  it.each([
    [{ type: "mcp_approval_request", name: "get", arguments: '{"page":"REF"}' }, '{"page":"value"}'],
    [{ type: "apply_patch_call", operation: { type: "REF" } }, '{"action":"value"}'],
  ])("refuses arguments that a $type cannot carry", async (item, args) => {
    await expect(written([bodyOf([item])], { stream, args })).rejects.toMatchObject({ code: "tool_call_blocked" });
  });
});

it.each([
  [
    "its own events",
    (at, part) => [
      { type: "response.output_text.done", ...at, text: part.text },
      { type: "response.content_part.done", ...at, part },
    ],
  ],
  ["only the end of the response", () => []],
])("sends what was held back when a text has %s", async (_, closing) => {
  const item = message("A secret");
  const [created, added, part, delta, , completed] = events([item]);
  const at = { item_id: item.id, output_index: 0, content_index: 0 };
  const deltas = ["A sec", "ret"].map((text) => ({ ...delta, delta: text }));
  const list = [created, added, part, ...deltas, ...closing(at, item.content[0]), completed];
  const text = await written([streamOf(list)], { stream: true, filter: censor });
  const sent = parseEvents(text);
  expect(text).not.toContain("secret");
  expect(deltasOf(text)).toBe("A [gone]");
  expect(sent[5]).toMatchObject({ ...at, delta: "[gone]" });
  expect(sent.map(({ sequence_number }) => sequence_number)).toEqual([...sent.keys()]);
});
