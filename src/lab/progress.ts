interface Screen {
  readonly isTTY?: boolean;
  write(text: string): unknown;
}

/** Returns the function to call after each run. A terminal gets one line that changes; a log gets one a quarter. */
export function progress(total: number, screen: Screen): () => void {
  const steps = screen.isTTY ? 100 : 4;
  const step = (done: number): number => Math.floor((done * steps) / total);
  let done = 0;
  return () => {
    done++;
    if (step(done) === step(done - 1)) return;
    const line = `replayed ${done} of ${total} runs`;
    screen.write(screen.isTTY ? `\r${line}${done === total ? "\n" : ""}` : `${line}\n`);
  };
}
