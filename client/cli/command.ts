import type { Command } from "commander";
import { checkInteger } from "../input/options";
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

/** An option's whole number, from 1 to `most`. */
export function amount(text: string, name: string, most: number): number {
  const digits = text.trim().replace(/(?<=\d)[,_](?=\d{3})/g, "");
  return checkInteger(/^\d+$/.test(digits) ? Number(digits) : text, name, 1, most);
}
