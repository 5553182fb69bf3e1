import fc from "fast-check";
import { expect, it } from "vitest";
import { buildFilters } from "../../../scripts/filters.js";
import { networkOf } from "../../../src/sentinel/models/fast.js";
import { readModelFile, readModelJson } from "../../../src/sentinel/models/files.js";
import { END, START } from "../../../src/sentinel/models/tokens.js";
import { check } from "../../properties/support.js";

it("has the WebAssembly that its source gives", async () => {
  expect(readModelFile("filters.wasm")).toEqual(await buildFilters());
});

it("computes what the network's layers say, for sentences of any length", () => {
  const network = readModelJson("fast.json");
  const table = new Int8Array(readModelFile("fast.bin"));
  const { width, filters, hidden, output } = network;
  const apply = ({ weights, scale, bias }, rows) =>
    weights.map((filter, index) => {
      const sums = rows.map((row) => filter.reduce((sum, weight, at) => sum + weight * row[at], 0));
      return Math.max(...sums) * scale + bias[index];
    });
  const rounded = (values) => [values.map((value) => Math.min(4095, Math.max(0, Math.floor(value + 0.5))))];
  const run = networkOf(network, table);
  check(
    fc.property(fc.array(fc.nat(table.length / width - 1), { minLength: 1, maxLength: 9 }), (ids) => {
      const vectors = [START, ...ids, END].map((id) => [...table.subarray(id * width, (id + 1) * width)]);
      const windows = ids.map((_, at) => vectors.slice(at, at + 3).flat());
      expect([...run(ids)]).toEqual(apply(output, rounded(apply(hidden, rounded(apply(filters, windows))))));
    }),
  );
});

it("gives a sentence the same result after more tokens than it can keep", () => {
  const run = networkOf(readModelJson("fast.json"), new Int8Array(readModelFile("fast.bin")));
  const sentence = (first) => Array.from({ length: 100 }, (_, at) => first + at);
  const firsts = Array.from({ length: 200 }, (_, at) => 10 + 100 * at);
  const results = firsts.map((first) => [...run(sentence(first))]);
  expect(firsts.toReversed().map((first) => [...run(sentence(first))])).toEqual(results.toReversed());
});
