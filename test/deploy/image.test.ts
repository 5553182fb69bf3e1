import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { setUp } from "../support/gateway.js";
import { expectServeReads, ROOT, run } from "./tools.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");

test("serve knows the image's variables", () => {
  expectServeReads(read("deploy/Dockerfile").match(/FIREBREAK_\w+/g));
});

test("the builder gets all that the package needs at run time", () => {
  const needed = JSON.parse(read("package.json")).files.filter((path) => !["dist", "docs", "examples"].includes(path));
  expect(read(".dockerignore").split("\n")).toEqual(expect.arrayContaining(needed.map((path) => `!${path}`)));
});

test("the healthcheck follows the gateway on the admin port that the environment names", async () => {
  const { gateway } = await setUp();
  const env = { FIREBREAK_ADMIN_PORT: new URL(gateway.adminUrl).port };
  const check = () => promisify(execFile)(process.execPath, [join(ROOT, "deploy/healthcheck.mjs")], { env });
  await check();
  await gateway.close();
  await expect(check()).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining("/readyz") });
});

test("only the lab names the packages that the image leaves out", () => {
  const [, removed] = /rm -r (node_modules.*) \\$/m.exec(read("deploy/Dockerfile"));
  const names = removed.split(" ").flatMap((path) => ["-e", `"${path.replace("node_modules/", "")}`]);
  const users = run("grep", ["-rlF", ...names, "src"])
    .trim()
    .split("\n");
  expect(users.filter((file) => !file.startsWith("src/lab/"))).toEqual([]);
});
