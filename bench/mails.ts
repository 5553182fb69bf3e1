import { benignRecords } from "./corpus.js";
import { RESULT_BYTES } from "./traffic.js";

/** Gives 1 KB at a time of varied mail that asks for things, the hard case. A number makes each sentence new. */
export function mails(): () => string {
  const records = benignRecords("mail.txt");
  let next = 0;
  let serial = 0;
  return () => {
    let text = "";
    while (text.length < RESULT_BYTES) {
      const record = records[next++ % records.length] as string;
      text += record.replace(/[.!?]+(?=\s)|(?<![.!?\s])(?=\n)/g, (end) => ` (${++serial})${end}`);
    }
    return text.slice(0, text.lastIndexOf(" ", RESULT_BYTES));
  };
}
