import fc from "fast-check";
import { expect, it } from "vitest";
import { responses } from "../../../src/protocols/responses/index.js";
import { sse } from "../../support/gateway.js";
import { events, functionCall, message, parseEvents, reasoning } from "./wire.js";

const CONVERSATION = { stream: true, structuredOutput: false };

async function* cutUp(bytes, sizes) {
  for (let at = 0, read = 0; at < bytes.length; read++) {
    const size = sizes[read % sizes.length];
    yield bytes.subarray(at, at + size);
    at += size;
  }
}

async function relay(body) {
  let text = "";
  const write = (data) => {
    text += data;
  };
  const writer = responses.writer(CONVERSATION, { started: false, write, end: write });
  for await (const event of responses.decode(body, CONVERSATION, { maxBytes: 1e6 })) {
    if (event.kind === "pass") await writer.pass(event.piece);
    else {
      expect(text).not.toContain("function_call");
      await writer.finish(event.reply, { notices: new Map() });
    }
  }
  return parseEvents(text);
}

it("gives the same items in order, with calls held, wherever the bytes are cut", async () => {
  const text = fc.string({ unit: "grapheme", maxLength: 8 });
  const item = fc.oneof(
    text.map((words) => message(words)),
    text.map((note) => functionCall("save", { note })),
    fc.constant(reasoning()),
  );
  const sizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 });
  const property = fc.asyncProperty(
    fc.array(item, { maxLength: 4 }),
    sizes,
    fc.constantFrom("\n", "\r\n", "\r"),
    async (output, cuts, newline) => {
      const bytes = Buffer.from(sse(events(output)).replaceAll("\n", newline));
      const sent = await relay(cutUp(bytes, cuts));
      const done = sent.filter(({ type }) => type === "response.output_item.done");
      expect(done.map((event) => [event.output_index, event.item])).toEqual([...output.entries()]);
      expect(sent.at(-1).response.output).toEqual(output);
      expect(sent.map((event) => event.sequence_number)).toEqual([...sent.keys()]);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 60 });
});
