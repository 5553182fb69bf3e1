import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/deploy/**/*.test.ts"], isolate: false, testTimeout: 60_000, hookTimeout: 60_000 },
});
