import { FirebreakError } from "../../errors.js";

/** The judge gave no verdict. The message quotes neither the text nor the answer, so it is fit for a log. */
export class JudgeError extends FirebreakError {}
