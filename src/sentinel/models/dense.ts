export interface Layer {
  readonly weights: readonly (readonly number[])[];
  readonly bias: readonly number[];
}

/** A layer that writes into one buffer of its own, with no output below `floor`. */
export function dense({ weights, bias }: Layer, floor: number): (input: Float64Array) => Float64Array {
  const flat = Float64Array.from(weights.flat());
  const output = new Float64Array(bias.length);
  return (input) => {
    for (let row = 0, at = 0; row < output.length; row++) {
      let sum = bias[row] as number;
      for (let column = 0; column < input.length; column++) sum += (flat[at++] as number) * (input[column] as number);
      output[row] = Math.max(sum, floor);
    }
    return output;
  };
}
