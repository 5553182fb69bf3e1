// `npm run test:agents -- [PROGRAM...] [VITEST OPTION...]` installs real agent programs, then tests them offline.
//
// Each folder here with an install.mjs is a suite. That module exports `programs`, which maps a program's name to its
// test file, and `install(names, cache)`, which may return variables for the tests' environment.
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { requireNamespaces, testOffline } from "../support/offline.mjs";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const CACHE = join(HERE, ".cache");

function fail(message) {
  console.error(message);
  process.exit(2);
}

async function loadSuites() {
  const folders = readdirSync(HERE).filter((folder) => existsSync(join(HERE, folder, "install.mjs")));
  return Promise.all(folders.map(async (folder) => ({ folder, ...(await import(`./${folder}/install.mjs`)) })));
}

const args = process.argv.slice(2);
const firstOption = args.findIndex((arg) => arg.startsWith("-"));
const [asked, options] = firstOption < 0 ? [args, []] : [args.slice(0, firstOption), args.slice(firstOption)];

const suites = await loadSuites();
const known = suites.flatMap(({ programs }) => Object.keys(programs));
const unknown = asked.find((name) => !known.includes(name));
if (unknown) fail(`There is no program "${unknown}". Choose from: ${known.join(", ")}.`);
requireNamespaces();

mkdirSync(CACHE, { recursive: true });
const env = { ...process.env };
const files = [];
for (const { folder, programs, install } of suites) {
  const names = Object.keys(programs).filter((name) => asked.length === 0 || asked.includes(name));
  if (names.length === 0) continue;
  Object.assign(env, await install(names, CACHE));
  files.push(...names.map((name) => join(HERE, folder, programs[name])));
}

testOffline(["--config", join(HERE, "vitest.config.ts"), ...files, ...options], env);
