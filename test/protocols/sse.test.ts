import { Readable } from "node:stream";
import { describe, expect, it } from "vitest";
import { readSse } from "../../src/protocols/sse.js";

function itemsOf(reads, maxLength = 100) {
  return Readable.from(readSse(Readable.from(reads.map((read) => Buffer.from(read))), maxLength)).toArray();
}

describe("readSse", () => {
  it.each(["\n", "\r\n", "\r"])("reads lines that end in %j, one byte at a time", async (end) => {
    const text = ["\uFEFF: hello", "event: note", "data:é€", "data: 😀", "", ""].join(end);
    expect(await itemsOf(Array.from(Buffer.from(text), (byte) => [byte]))).toEqual([
      { kind: "comment", text: "hello" },
      { kind: "event", name: "note", data: "é€\n😀" },
    ]);
  });

  it.each(["data: ha", "data: half\n", "da"])("reports a body that ends in %j as cut", async (end) => {
    expect((await itemsOf(["data: 1\n\n", end])).map(({ kind }) => kind)).toEqual(["event", "cut"]);
  });

  it("refuses an event that outgrows the buffer", async () => {
    await expect(itemsOf(["data: ", "x".repeat(200)])).rejects.toMatchObject({ code: "upstream_reply_too_large" });
  });
});
