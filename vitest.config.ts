import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";

/** A fake clock would catch the timers that other files left running. */
const WITH_FAKE_TIMERS = [
  "test/lab/replay/load/*.test.ts",
  "test/policy/watch.test.ts",
  "test/sentinel/cascade/index.test.ts",
];
/** These need real agents, Python, Helm or a registry, and have a script each: `npm run test:python` and so on. */
const APART = ["test/agents/**", "test/clients/python/**", "test/deploy/**", "test/docs/**", "test/release/**"];

const timeouts = { testTimeout: 60_000, hookTimeout: 60_000 };

export default defineConfig({
  test: {
    globalSetup: ["test/support/redis.ts", "test/support/chromium.ts"],
    maxWorkers: Math.max(2, availableParallelism() - 1),
    projects: [
      {
        test: {
          ...timeouts,
          name: "shared",
          include: ["test/**/*.test.ts"],
          exclude: [...configDefaults.exclude, ...APART, ...WITH_FAKE_TIMERS],
          // Importing the gateway anew for each file would take a quarter of the run. So no test may mock a module.
          isolate: false,
        },
      },
      { test: { ...timeouts, name: "isolated", include: WITH_FAKE_TIMERS } },
    ],
  },
});
