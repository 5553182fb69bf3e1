export interface Layer {
  readonly weights: readonly (readonly number[])[];
  readonly bias: readonly number[];
}

/** One sum waits for each addition before the next, so this many rows are summed side by side. */
const ROWS = 4;

/** A layer that writes into one buffer of its own, with no output below `floor`. */
export function dense({ weights, bias }: Layer, floor: number): (input: Float64Array) => Float64Array {
  const sums = new Float64Array(Math.ceil(bias.length / ROWS) * ROWS);
  const packed: number[] = [];
  for (let first = 0; first < sums.length; first += ROWS) {
    const rows = Array.from({ length: ROWS }, (_, i) => [bias[first + i] ?? 0, ...(weights[first + i] ?? [])]);
    for (const column of rows[0]?.keys() ?? []) packed.push(...rows.map((row) => row[column] ?? 0));
  }
  const flat = Float64Array.from(packed);
  const output = sums.subarray(0, bias.length);
  return (input) => {
    multiply(flat, input, floor, sums);
    return output;
  };
}

/** For each four rows, `flat` holds their biases and then their weights, a column at a time. */
function multiply(flat: Float64Array, input: Float64Array, floor: number, sums: Float64Array): void {
  for (let row = 0, at = 0; row < sums.length; row += ROWS) {
    let a = flat[at++] as number;
    let b = flat[at++] as number;
    let c = flat[at++] as number;
    let d = flat[at++] as number;
    for (let column = 0; column < input.length; column++, at += ROWS) {
      const value = input[column] as number;
      a += (flat[at] as number) * value;
      b += (flat[at + 1] as number) * value;
      c += (flat[at + 2] as number) * value;
      d += (flat[at + 3] as number) * value;
    }
    sums[row] = Math.max(a, floor);
    sums[row + 1] = Math.max(b, floor);
    sums[row + 2] = Math.max(c, floor);
    sums[row + 3] = Math.max(d, floor);
  }
}
