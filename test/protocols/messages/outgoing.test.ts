import Anthropic from "@anthropic-ai/sdk";
import { describe, expect, it } from "vitest";
import { assistant, outline, read } from "./requests.js";
import { written } from "./rounds.js";
import { ASK, events, LOOKUP, MAIL, reply, sse, text, thinking } from "./wire.js";

const unchanged = () => ({ push: (piece) => piece, end: () => "" });

/** Always holds the last character back. */
function shout() {
  let held = "";
  return {
    push(piece) {
      const all = held + piece.toUpperCase();
      held = all.slice(-1);
      return all.slice(0, -1);
    },
    end: () => held,
  };
}

async function seen(stream, ...rest) {
  const body = await written(stream, ...rest);
  if (!stream) return JSON.parse(body).content;
  const client = new Anthropic({ apiKey: "test-key", fetch: async () => new Response(body) });
  return (await client.messages.stream(ASK).finalMessage()).content;
}

describe.each([false, true])("the writer, with stream: %s", (stream) => {
  it("filters each text of each round, but neither thinking nor calls", async () => {
    const first = reply(stream, thinking("plan"), text("first"), MAIL, text("held"));
    const second = reply(stream, thinking("more"), text("second"), LOOKUP, text("last"));
    expect(await seen(stream, [first, second], shout)).toMatchObject([
      ...[thinking("plan"), text("FIRST"), text("HELD")],
      ...[thinking("more"), text("SECOND"), LOOKUP, text("LAST")],
    ]);
  });

  it("does not filter a notice", async () => {
    const ending = () => ({ notices: new Map([[0, "Blocked."]]) });
    const content = await seen(stream, [reply(stream, text("sending"), MAIL)], shout, ending);
    expect(content).toMatchObject([text("SENDING"), text("\n\nBlocked.")]);
  });

  it("keeps the bytes when the filter changes nothing", async () => {
    const body = reply(stream, text("Zürich")).replace("ü", "\\u00fc").replaceAll('"text":', '"text": ');
    expect(await written(stream, [body], unchanged)).toBe(body);
  });

  it.each([
    [MAIL, { to: "boss@corp.example" }, { ...MAIL, input: { to: "boss@corp.example" } }],
    [
      { type: "action", arguments: "a" },
      { type: "action", arguments: "b" },
      { type: "action", arguments: "b" },
    ],
  ])("replaces the arguments of %j alone", async (call, replacement, expected) => {
    const ending = ({ choices }) => ({ arguments: new Map([[choices[0].calls[1], JSON.stringify(replacement)]]) });
    expect(await seen(stream, [reply(stream, LOOKUP, call)], undefined, ending)).toMatchObject([LOOKUP, expected]);
  });

  it("does not read its own seam between rounds as the model's words", async () => {
    const content = await seen(stream, [
      reply(stream, thinking("a"), MAIL),
      reply(stream, thinking("b"), text("Done.")),
    ]);
    expect(content).toHaveLength(4);
    expect(outline(read({ messages: [assistant(...content)] }))).toEqual([["assistant", undefined, "Done."]]);
  });
});

it("filters the text in a block's start, and flushes a block that is never stopped", async () => {
  const list = events(text("rest")).filter(({ type }) => type !== "content_block_stop");
  list[2].content_block = text("start ");
  expect(await seen(true, [sse(list)], shout)).toMatchObject([text("START REST")]);
});

it("filters a whole message that answers a streamed request", async () => {
  expect(await seen(true, [reply(false, text("whole"))], shout)).toMatchObject([text("WHOLE")]);
});
