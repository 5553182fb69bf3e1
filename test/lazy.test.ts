import { expect, it } from "vitest";
import { perObject, slot } from "../src/lazy.js";

it("keeps a value with its very object, where no copy, key or other slot shows it", () => {
  const [one, other] = [slot(), slot()];
  const key = { name: "a" };
  one.set(key, 1);
  one.set(key, 2);
  expect([one.get(key), other.has(key), one.has({ ...key }), one.has(Object.create(key))]).toEqual([
    2,
    false,
    false,
    false,
  ]);
  expect(Reflect.ownKeys(key)).toEqual(["name"]);
});

it("works a value out once, even an undefined one", () => {
  const asked = [];
  const resultOf = perObject((key) => void asked.push(key));
  const key = [];
  expect([resultOf(key), resultOf(key), asked]).toEqual([undefined, undefined, [key]]);
});
