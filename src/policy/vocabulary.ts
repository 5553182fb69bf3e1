import { z } from "zod";
import { shellVocabularySchema } from "./shell-vocabulary.js";

const words = (description: string) => z.array(z.string().min(1)).optional().describe(description);

/** The word lists behind inference. The bundled ones are in `policies/base/`; a policy's own are added to them. */
export const vocabularySchema = z.strictObject({
  effects: z.strictObject({ read: words("Verbs of tools that only look.") }).optional(),
  shell: shellVocabularySchema.optional(),
});

export type Vocabulary = z.infer<typeof vocabularySchema>;
