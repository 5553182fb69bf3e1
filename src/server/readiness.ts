import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "../store/store.js";

/** `stalled`: the models' process has stopped answering. */
export type ModelState = "loading" | "ready" | "failed" | "stalled";

/** The body of `/readyz`. */
export interface Readiness {
  readonly status: "starting" | "ready" | "stalled" | "stopping";
  readonly sentinel: ModelState;
  readonly store: "ok" | "full" | "unreachable";
}

/** Kubernetes gives a probe one second. */
const PING_MS = 500;

/** The store is reported but does not count: replicas share it, so its outage would take all of them out at once. */
export async function readiness(stopping: boolean, sentinel: ModelState, store: Store): Promise<Readiness> {
  const status = stopping ? "stopping" : sentinel === "ready" || sentinel === "stalled" ? sentinel : "starting";
  const ping = store.ping().then(
    () => true,
    () => false,
  );
  const answers = await Promise.race([ping, sleep(PING_MS, false, { ref: false })]);
  return { status, sentinel, store: !answers ? "unreachable" : store.state().full ? "full" : "ok" };
}

/** Starts `load`, and gives its state. A failed load starts again when it is asked about, so a replica can recover. */
export function loadModels(load: () => Promise<unknown>, onError: (error: unknown) => void): () => ModelState {
  let state: ModelState = "loading";
  async function attempt(): Promise<void> {
    state = "loading";
    try {
      await load();
      state = "ready";
    } catch (error) {
      state = "failed";
      onError(error);
    }
  }
  void attempt();
  return () => {
    if (state !== "failed") return state;
    void attempt();
    return "failed";
  };
}
