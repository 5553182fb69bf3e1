import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // These need Python, and run with `npm run test:python`.
    exclude: [...configDefaults.exclude, "test/clients/python/**"],
    globalSetup: "test/support/redis.ts",
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
