import { InvalidArgumentError } from "../errors";
import { show } from "./show";

/** The error for an input that breaks a rule: `<name> must be <expected>, not <value>`. */
export function invalid(name: string, expected: string, value: unknown): InvalidArgumentError {
  return new InvalidArgumentError(`${name} must be ${expected}, not ${show(value)}`);
}
