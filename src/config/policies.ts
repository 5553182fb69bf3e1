import type { Policy } from "../policy/policy.js";
import { type PolicyWatcher, watchPolicy } from "../policy/watch.js";
import type { Telemetry } from "../telemetry/telemetry.js";

export interface WatchedPolicies {
  /** Loads a policy, which may throw. Apps that name the same one share its watcher. */
  watch(nameOrPath: string): () => Policy;
  reload(): void;
  close(): void;
}

/** Policies load before the gateway starts, so its telemetry is asked for only when there is something to report. */
export function watchPolicies(telemetry: () => Telemetry | undefined): WatchedPolicies {
  const watchers = new Map<string, PolicyWatcher>();
  return {
    watch(name) {
      const watcher =
        watchers.get(name) ??
        watchPolicy(name, {
          onReload: (policy) => telemetry()?.policyReloaded(policy),
          onError: (error) => telemetry()?.policyReloadFailed(error, name),
        });
      watchers.set(name, watcher);
      return watcher.current;
    },
    reload() {
      for (const watcher of watchers.values()) watcher.reload();
    },
    close() {
      for (const watcher of watchers.values()) watcher.close();
    },
  };
}
