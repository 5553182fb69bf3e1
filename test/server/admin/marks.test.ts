import { expect, test } from "vitest";
import { reviewing } from "../../record/decisions/support.js";

test("a group's mark that somebody confirmed on its own outlasts the group's next one", async () => {
  const { decide, api, mark } = await reviewing();
  const [{ id, group }] = [await decide(), await decide()];
  const markGroup = async (label) => (await api(`/groups/${group}/feedback`, { label })).json.marked;
  expect(await markGroup("real_attack")).toBe(2);
  await mark(id, "real_attack");
  expect(await markGroup("false_positive")).toBe(1);
  expect((await api("/overview")).json.reviewed).toMatchObject({ falsePositives: 1, realAttacks: 1 });
});
