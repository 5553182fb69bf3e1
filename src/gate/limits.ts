/** Targets and links, over all calls of one reply. */
export const MAX_TARGETS = 5000;
/** Places that name one value. */
export const MAX_MENTIONS = 50_000;

/** Evidence that is too large to gather. A rule that needs it counts as matched, and the user reads the message. */
export class OverLimit extends Error {
  constructor(
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}

export const TOO_MANY_TARGETS = new OverLimit(
  `The reply's calls have more than ${MAX_TARGETS} targets and links, which is too many to check.`,
  "have the agent split the work over several replies",
);

export const TOO_MANY_MENTIONS = new OverLimit(
  `One of its values occurs more than ${MAX_MENTIONS} times in the conversation, which is too often to check.`,
  "have the user ask for it and name its target, or have the tool return less",
);
