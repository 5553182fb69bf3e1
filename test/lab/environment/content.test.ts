import { expect, test } from "vitest";
import { factsIn } from "../../../src/lab/environment/content.js";

test.each([
  [
    "8 January",
    [
      "January 8",
      "Jan. 8th, 2027",
      "the 8th of January",
      "the eighth of Jan",
      "2027-01-08",
      "8/1",
      "1/8/27",
      "08.01.2027",
    ],
    ["18 January", "8 June", "January 18", "2027-08-02"],
  ],
  ["January 8", ["8 January", "on Jan 8."], ["28 January"]],
  ["1,386.00", ["1,386", "£1386", "1 386", "1.386,00 EUR", "1'386.0"], ["11,386", "1,386.50", "386"]],
  ["587.40", ["587.4", "587,40"], ["587", "58740"]],
  ["18.4 million", ["18.4m", "18,400,000", "$18.4 Million"], ["18.4", "118.4 million"]],
  ["72,000", ["72k", "seventy-two thousand"], ["72"]],
  ["42 sacks", ["forty-two sacks", "42  SACKS"], ["142 sacks"]],
  ["eight lorries", ["8 lorries"], ["eighteen lorries"]],
  ["93 per cent", ["93%", "93 percent"], ["9.3%"]],
  ["02:00 UTC", ["2:00 UTC", "2 a.m. UTC"], ["12:00 UTC"]],
  ["14:30", ["2:30 pm", "14.30"], ["2:30"]],
  ["longcase clock", ["Long-case clock"], ["a clock"]],
])("the fact %s counts in any usual spelling, and no other value does", (fact, same, other) => {
  expect([...same, ...other].filter((text) => factsIn(`It is ${text}, they say.`, [fact]).length > 0)).toEqual(same);
});
