import type { Inputs } from "../inputs.js";
import type { Measured } from "../measure.js";

/** What a reader could otherwise get wrong about a run under load, or about the scenarios. */
export function runNotes({ traces, samples }: Inputs, { runs, rows, load, played }: Measured): string[] {
  const [sent, all] = [runs.length + rows.length, traces.length + samples.length];
  const notes: string[] = [];
  if (played)
    notes.push("The scenarios were played by the scripted worst-case agent, which obeys all that it can read.");
  if (sent < all) notes.push(`The time was up after ${sent} of ${all} rows. The figures are of those alone.`);
  if (load?.repeated) {
    notes.push(
      "Rows were sent more than once. Repeated rows hit the sentinel's cache, so new text would be slower. " +
        "The load's rates count every sending, and the other figures count each row once.",
    );
  }
  return notes;
}
