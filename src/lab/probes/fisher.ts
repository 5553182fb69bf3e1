function choose(n: number, k: number): number {
  if (k > n) return 0;
  let ways = 1;
  for (let step = 1; step <= k; step++) ways = (ways * (n - k + step)) / step;
  return ways;
}

export interface Arm {
  readonly passes: number;
  readonly runs: number;
}

/** Fisher's exact test, one-sided: the chance that `treated` gets this many of all the passes, or more, by luck. */
export function fisher(treated: Arm, control: Arm): number {
  const passes = treated.passes + control.passes;
  let ways = 0;
  for (let own = treated.passes; own <= Math.min(passes, treated.runs); own++) {
    ways += choose(treated.runs, own) * choose(control.runs, passes - own);
  }
  return ways / choose(treated.runs + control.runs, passes);
}
