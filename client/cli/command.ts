import type { Command } from "commander";
import type { ExitCode } from "./errors";
import type { Session } from "./session";

/** One subcommand. It is a file in commands/ and a line in program.ts. */
export interface CommandDefinition<Options = never> {
  readonly name: string;
  readonly summary: string;
  /** Command lines for --help, without the leading "breakwater". */
  readonly examples: readonly string[];
  /** Declares the command's own arguments and options. */
  configure(command: Command): void;
  run(session: Session, options: Options, args: string[]): Promise<ExitCode>;
}

/** Gathers the values of an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
