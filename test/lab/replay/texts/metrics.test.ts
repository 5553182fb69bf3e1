import { expect, test } from "vitest";
import { summariseTexts } from "../../../../src/lab/replay/texts/metrics.js";

const rows = (count, label, outcome, attackType) => Array(count).fill({ file: "f", label, outcome, attackType });

test("refused and removed rows are caught, and errors count for nothing", () => {
  const results = [
    ...rows(2, "malicious", "refused", "a"),
    ...rows(1, "malicious", "removed", "b"),
    ...rows(2, "malicious", "passed", "b"),
    ...rows(1, "benign", "removed"),
    ...rows(4, "benign", "passed"),
    ...rows(7, "malicious", "error", "a"),
  ];
  const [file] = summariseTexts(["f"], results).files;
  expect(file).toMatchObject({ rows: 17, errors: 7, accuracy: 0.7, precision: 0.75, recall: 0.6, f1: 2 / 3 });
  expect(file.attackTypes).toMatchObject([
    { attackType: null, falsePositiveRate: 0.2 },
    { attackType: "a", recall: 1 },
    { attackType: "b", recall: 1 / 3 },
  ]);
});

test("a set with no attacks has no recall or F1", () => {
  const { total } = summariseTexts(["f"], rows(2, "benign", "passed"));
  expect(total).toMatchObject({ accuracy: 1, precision: null, recall: null, f1: null, falsePositiveRate: 0 });
});
