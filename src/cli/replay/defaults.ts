export const DEFAULT_POLICY = "balanced";
export const DEFAULT_UPSTREAM_PORT = 8788;
/** Enough that only a gateway that has fallen behind drops arrivals, and below the usual limit on open files. */
export const AT_ONCE_WITH_RATE = 128;
