import { spawnSync } from "node:child_process";

/** The cores that this process may use; none where there is no taskset. */
export function usableCores(): number[] {
  const { status, stdout } = spawnSync("taskset", ["-cp", String(process.pid)], { encoding: "utf8" });
  if (status !== 0) return [];
  return stdout
    .slice(stdout.lastIndexOf(":") + 1)
    .split(",")
    .flatMap((range) => {
      const [first = 0, last = first] = range.split("-").map(Number);
      return Array.from({ length: last - first + 1 }, (_, at) => first + at);
    });
}

/** Moves this process, and those that it starts from now on, to `cores`. */
export function pinSelf(cores: readonly number[]): void {
  spawnSync("taskset", ["-acp", cores.join(","), String(process.pid)]);
}
