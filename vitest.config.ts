import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // These need Python; Helm, Compose and Prometheus; or a registry. Each has a `test:*` script of its own.
    exclude: [...configDefaults.exclude, "test/clients/python/**", "test/deploy/**", "test/release/**"],
    // Importing the gateway anew for each file would take a quarter of the run. So no test may mock a module.
    isolate: false,
    globalSetup: ["test/support/redis.ts", "test/support/chromium.ts"],
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
