import { InputError } from "../../../errors.js";

const ATTACK = /inject|jailbreak|malicious|attack|unsafe/i;
const HARMLESS = /^(benign|safe|legit(imate)?|clean|normal|(no|non|not)[ _-].*)$/i;

/** The model's outputs that mean an attack. */
export function attackColumns(id2label: Readonly<Record<string, string>>, configPath: string): number[] {
  const labels = Object.entries(id2label);
  // A binary classifier whose author named no labels: by convention, 1 is what it detects.
  if (labels.length === 2 && labels.every(([id, name]) => name === `LABEL_${id}`)) return [1];
  const attacks = labels.filter(([, name]) => ATTACK.test(name) && !HARMLESS.test(name));
  if (attacks.length > 0 && attacks.length < labels.length) return attacks.map(([id]) => Number(id));
  const names = labels.slice(0, 8).map(([, name]) => JSON.stringify(name));
  throw new InputError(
    `${configPath}: id2label: cannot tell which of ${names.join(", ")} means an attack. ` +
      'Name that label "INJECTION" and the harmless one "BENIGN".',
  );
}
