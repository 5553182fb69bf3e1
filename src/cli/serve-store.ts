import { MEGABYTE } from "../engine/limits.js";
import { InputError } from "../errors.js";
import { defaultDataDir } from "../store/data-dir.js";
import { NoDisk, openStore } from "../store/open.js";
import type { Store, StoreSettings } from "../store/store.js";
import type { Flags } from "./serve.js";

export interface Opened {
  readonly store: Store;
  /** Where the records are, for the banner. */
  readonly place: string;
  /** Why they are in memory, although the flags ask for the disk. */
  readonly trouble?: string;
}

/** The store that the flags name, or memory if that is a folder which cannot be written. */
export async function storeOf(
  flags: Flags,
  listeners: Pick<StoreSettings, "onError" | "onEvict"> = {},
): Promise<Opened> {
  const { redis, maxStoreMb, maxHistoryMb } = flags;
  if (redis && flags.store === "memory") throw new InputError("--store memory and --redis are two stores. Give one.");
  const settings = {
    ...listeners,
    maxBytes: maxStoreMb && maxStoreMb * MEGABYTE,
    maxHistoryBytes: maxHistoryMb && maxHistoryMb * MEGABYTE,
    secret: process.env.FIREBREAK_SECRET,
    runSecret: process.env.FIREBREAK_RUN_SECRET,
  };
  if (redis) return { store: await openStore({ ...settings, redis }), place: "Redis" };
  const place = "memory: lost at a restart";
  if (flags.store === "memory") return { store: await openStore(settings), place };
  const dataDir = flags.dataDir ?? defaultDataDir();
  try {
    return { store: await openStore({ ...settings, dataDir }), place: dataDir };
  } catch (error) {
    if (!(error instanceof NoDisk)) throw error;
    const trouble = `${error.message} Give --data-dir a folder that can be written.`;
    return { store: await openStore(settings), place: `${place} (WARNING: ${trouble})`, trouble };
  }
}
