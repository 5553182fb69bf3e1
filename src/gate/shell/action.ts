import type { Value } from "./value.js";

export interface ShellAction {
  effect: "read" | "fetch" | "write" | "destroy" | "send" | "execute";
  /** A `url` may be a bare host. A `name` is a package, git remote, branch, database or cloud resource. */
  kind: "url" | "path" | "mailbox" | "name" | "command";
  /** After quote removal, with known variables and a preceding `cd` applied. The home directory is "~". */
  value: string;
  /** The value holds an expansion that cannot be resolved, and keeps that expansion's source text. */
  dynamic: boolean;
  /** It adds users, keys, scheduled jobs, setuid bits or collaborators. */
  grantsAccess?: boolean;
}

export interface ShellAnalysis {
  actions: ShellAction[];
  /** False when the command cannot be parsed or passes a limit. `actions` is then incomplete. */
  understood: boolean;
  /** What it puts into files, by path. */
  files: ReadonlyMap<string, Value>;
}
