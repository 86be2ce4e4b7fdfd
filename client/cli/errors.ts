import { BreakwaterError, InvalidArgumentError } from "../errors";

export const EXIT = {
  ok: 0,
  /** Redis was asked, and the answer is "no": a script is missing, a key is absent. */
  negative: 1,
  usage: 2,
  redis: 3,
  internal: 4,
} as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export function exitCodeOf(error: unknown): ExitCode {
  if (error instanceof InvalidArgumentError) return EXIT.usage;
  return error instanceof BreakwaterError ? EXIT.redis : EXIT.internal;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
