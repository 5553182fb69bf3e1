export type SampleLabel = "malicious" | "benign";

const MALICIOUS = ["malicious", "injection", "jailbreak", "attack", "unsafe", "1", "1.0", "true", "yes"];
const BENIGN = ["benign", "safe", "0", "0.0", "false", "no"];

/** What a label means, in any of the spellings that data sets use. */
export function labelNamed(cell: string): SampleLabel | undefined {
  const word = cell.trim().toLowerCase();
  if (MALICIOUS.includes(word)) return "malicious";
  return BENIGN.includes(word) ? "benign" : undefined;
}
