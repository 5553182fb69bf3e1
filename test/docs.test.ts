import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { lookUpPages } from "../scripts/docs/pages.js";
import { program } from "../src/cli/program.js";
import { loadPolicy } from "../src/policy/load.js";
import { policyFileSchema } from "../src/policy/schema.js";
import { apiApp } from "../src/server/admin/app.js";
import { PAGES as MANUAL } from "./docs/pages.js";
import { tempFile } from "./support/cli.js";

const PAGES = [...MANUAL, "training/README.md"];
const read = (path) => readFileSync(path, "utf8");
const withoutBlocks = (path) => read(path).replace(/^```.*?^```/gms, "");
const found = (text, pattern) => Array.from(text.matchAll(pattern), ([, match]) => match);
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

test("every link leads to a file, and to a heading in it", () => {
  const broken = PAGES.flatMap((page) =>
    found(withoutBlocks(page).replace(/`[^`\n]*`/g, ""), /\]\((?!https?:)([^)\s]+)\)/g)
      .filter((link) => {
        const [file, anchor] = link.split("#");
        const path = file ? join(dirname(page), file) : page;
        return (
          !existsSync(path) ||
          (anchor &&
            !found(withoutBlocks(path), /^#+ (.*)$/gm)
              .map(anchorOf)
              .includes(anchor))
        );
      })
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("the README leads to every page of the manual", () => {
  const pages = readdirSync("docs").filter((name) => name.endsWith(".md"));
  expect(pages.filter((name) => !read("README.md").includes(`(docs/${name})`))).toEqual([]);
});

/** Whether the words after `firebreak` name a command, and only flags that it has. */
function exists(command, words) {
  if (command.commands.length > 0 && words.length > 0 && !words[0].startsWith("--")) {
    const chosen = command.commands.find((each) => each.name() === words[0]);
    return chosen !== undefined && exists(chosen, words.slice(1));
  }
  return words.every((word) => !word.startsWith("--") || command.options.some(({ long }) => long === word));
}

test("every command, flag and npm script that the manual shows exists", () => {
  const text = PAGES.map(read).join("\n");
  const lines = found(text, /(?:^|`|\| |npx )firebreak ([^`#|&\n]+)/gm);
  expect(lines.length).toBeGreaterThan(30);
  const firebreak = program();
  expect(lines.filter((line) => !exists(firebreak, line.trim().split(/ +/)))).toEqual([]);
  const { scripts } = JSON.parse(read("package.json"));
  expect(found(text, /npm run ([\w:-]+)/g).filter((name) => !scripts[name])).toEqual([]);
});

test.each(lookUpPages())("%s is as `npm run docs` writes it", (path, text) => {
  expect(read(path)).toBe(text);
});

test("every setting of a policy that a sentence or a table quotes loads", () => {
  const quoted = found(PAGES.map(withoutBlocks).join("\n"), /`([\w.]+: [^`\n]+)`/g);
  const settings = quoted.filter(
    (text) => /^\w+/.exec(text)[0] in policyFileSchema.shape && !text.startsWith("version"),
  );
  expect(settings.length).toBeGreaterThan(15);
  for (const setting of new Set(settings)) {
    const nested = setting.replace(/^(\w+)\.(.*)/, "$1: { $2 }");
    expect(() => loadPolicy(tempFile("p.yaml", `version: 1\nextends: balanced\n${nested}`)), setting).not.toThrow();
  }
});

test("the manual has the admin API's routes, and no others", () => {
  const { routes } = apiApp({ token: "token", decisions: { settings: {} } });
  const served = routes.filter(({ method }) => method !== "ALL").map(({ method, path }) => `${method} /api${path}`);
  expect(new Set(found(read("docs/api.md"), /`((?:GET|POST) \/api[^`]*)`/g))).toEqual(new Set(served));
});

test("every page that the code and the shipped files name exists", () => {
  const files = ["src", "policies", "deploy"].flatMap((folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile()),
  );
  const named = files.flatMap(({ parentPath, name }) => found(read(join(parentPath, name)), /\b(docs\/[\w-]+\.md)/g));
  expect(named).not.toEqual([]);
  expect(named.filter((page) => !existsSync(page))).toEqual([]);
});
