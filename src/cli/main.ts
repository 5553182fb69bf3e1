#!/usr/bin/env node
import { FirebreakError, messageOf } from "../errors.js";
import { program } from "./program.js";

try {
  await program().parseAsync();
} catch (error) {
  const missing = /^Cannot find package ('[^']+')/.exec(messageOf(error))?.[1];
  if (!missing && !(error instanceof FirebreakError)) throw error;
  const remedy = "The gateway's image leaves the lab's packages out: use deploy/lab.Dockerfile, or a full install.";
  console.error(missing ? `This needs the package ${missing}. ${remedy}` : messageOf(error));
  process.exitCode = 1;
}
