import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/clients/python/*.test.ts"], testTimeout: 60_000 },
});
