import { randomBytes, randomUUID } from "node:crypto";
import { chmodSync, existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { InputError } from "../errors.js";

/** The database maps a file of locks into memory, and the system kills a process whose mapped file finds no room. */
const LEAST_ROOM = 256 * 1024;

/** Where each system keeps the state of a user's programs. */
export function defaultDataDir({ XDG_STATE_HOME, LOCALAPPDATA } = process.env): string {
  if (XDG_STATE_HOME && isAbsolute(XDG_STATE_HOME)) return join(XDG_STATE_HOME, "firebreak");
  if (process.platform === "win32" && LOCALAPPDATA) return join(LOCALAPPDATA, "firebreak");
  return join(homedir(), process.platform === "darwin" ? "Library/Application Support" : ".local/state", "firebreak");
}

/**
 * Makes the store's own folder in `dataDir`, which only this user can enter. Gives it with its secrets: those that the
 * operator set, and the one that is made when there are none. Throws if it cannot be written, or has records but no secret.
 */
export function prepareFolder(dataDir: string, given: string): { folder: string; secret: string } {
  const folder = resolve(dataDir, "store");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  const [keyFile, draft] = [join(folder, "secret"), join(folder, `draft-${randomUUID()}`)];
  // In this order, since a gateway that starts beside this one writes the secret before the data.
  if (!given.trim() && existsSync(join(folder, "data.mdb")) && !existsSync(keyFile)) {
    throw new InputError(
      `The records in ${folder} are encrypted under a secret that is missing. Set FIREBREAK_SECRET as it was, or remove that folder to start empty.`,
    );
  }
  try {
    if (!existsSync(join(folder, "lock.mdb"))) writeFileSync(draft, Buffer.alloc(LEAST_ROOM), { mode: 0o600 });
    if (!given.trim() && !existsSync(keyFile)) {
      writeFileSync(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
      // Of workers that start together one wins, and none reads half a secret.
      linkSync(draft, keyFile);
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  return { folder, secret: existsSync(keyFile) ? `${given},${readFileSync(keyFile, "utf8")}` : given };
}
