#!/usr/bin/env node
import { FirebreakError } from "../errors.js";
import { program } from "./program.js";

try {
  await program().parseAsync();
} catch (error) {
  if (!(error instanceof FirebreakError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
