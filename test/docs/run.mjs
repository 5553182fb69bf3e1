// The manual's commands use fixed ports and name real providers, so they run where only loopback can be reached.
import { requireNamespaces, testOffline } from "../support/offline.mjs";

requireNamespaces();
testOffline(["--config", "test/docs/vitest.config.ts", ...process.argv.slice(2)]);
