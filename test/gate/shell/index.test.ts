import fc from "fast-check";
import { expect, test } from "vitest";
import { analyseShell } from "../../../src/gate/shell/index.js";
import { describeActions, vocabulary } from "./support.js";

const actionsOf = (command: string | string[], words = vocabulary) =>
  describeActions(analyseShell(command, words).actions);

test("the argv form is not expanded, unless it starts a shell", () => {
  expect(actionsOf(["echo", "$(rm a)"])).toEqual([]);
  expect(actionsOf(["bash", "-lc", "echo $(rm a)"])).toEqual(["destroy path a"]);
});

test("a BOM and CRLF change nothing", () => {
  expect(actionsOf("\uFEFFcd a\r\nrm b\r\n")).toEqual(["destroy path a/b"]);
});

test("an operator's rows add programs and extend bundled ones", () => {
  const programs = {
    ...vocabulary.programs,
    "shipit upload": { first: "send url" as const },
    rm: { options: { text: ["--why"] } },
  };
  expect(actionsOf("shipit upload a.example; rm --why old b", { programs })).toEqual([
    "destroy path b",
    "send url a.example",
  ]);
});

test.each([
  ["an open quote", "echo 'a"],
  ["an error in a nested script", "bash -c 'if x'"],
  ["too many characters", `echo ${"a".repeat(250_000)}`],
  ["deep nesting", `${"$(".repeat(500)}a${")".repeat(500)}`],
  ["thousands of here-documents", "cat <<a ".repeat(3_000)],
  ["endless recursion", "f() { f; }; f"],
  ["a doubling variable", `a=x; ${"a=$a$a; ".repeat(60)}`],
  ["multiplying braces", `echo ${"{a,b}".repeat(60)}`],
  ["multiplying loops", `${"for a in 1 2 3 4 5 6; do ".repeat(20)}:${"; done".repeat(20)}`],
])("a command with %s is not understood", (_, command) => {
  expect(analyseShell(command, vocabulary).understood).toBe(false);
});

test("a large file written by heredoc is understood", () => {
  const { actions, understood } = analyseShell(`cat > a <<'E'\n${"some $(text)\n".repeat(15_000)}E`, vocabulary);
  expect([understood, describeActions(actions)]).toEqual([true, ["write path a"]]);
});

test("no nesting of wrappers hides a deletion", () => {
  const quote = (command: string) => `'${command.replaceAll("'", "'\\''")}'`;
  const wrapper = fc.constantFrom<(command: string) => string>(
    (c) => `sudo sh -c ${quote(c)}`,
    (c) => `eval ${quote(c)}`,
    (c) => `echo "$( ${c} )"`,
    (c) => `if true; then ${c}; fi`,
    (c) => `ls | { ${c}; }`,
    (c) => `ssh a.example ${quote(c)}`,
    (c) => `bash <<< ${quote(c)}`,
  );
  const property = fc.property(fc.array(wrapper, { maxLength: 5 }), (wrappers) => {
    expect(actionsOf(wrappers.reduce((command, wrap) => wrap(command), "rm /srv"))).toContain("destroy path /srv");
  });
  fc.assert(property, { seed: 1 });
});
