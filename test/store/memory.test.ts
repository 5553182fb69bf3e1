import { expect, test } from "vitest";
import { memoryStore } from "../../src/store/memory.js";
import { HOUR } from "./support.js";

test("drops the record that was used least recently when full", async () => {
  const store = memoryStore({ maxBytes: 6000, maxHistoryBytes: 1000 });
  const value = "x".repeat(1000);
  await store.set("a", value, HOUR);
  await store.set("b", value, HOUR);
  await store.get("a");
  await store.set("c", value, HOUR);
  expect(await Promise.all(["a", "b", "c"].map(store.get))).toEqual([value, undefined, value]);
});

test.each(["set", "claim"])("%s refuses a record that cannot fit", async (method) => {
  const writing = memoryStore({ maxBytes: 5000 })[method]("a", "x".repeat(5000), HOUR);
  await expect(writing).rejects.toMatchObject({ code: "store_unavailable" });
});
