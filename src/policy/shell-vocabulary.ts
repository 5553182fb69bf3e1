import { z } from "zod";

export const shellVocabularySchema = z.strictObject({});

export type ShellVocabulary = z.infer<typeof shellVocabularySchema>;
