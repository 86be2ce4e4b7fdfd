import { BreakwaterError } from "../errors";
import { show } from "../input/show";

/** Stored text that this cache's codec cannot read: garbage, or the work of another codec. */
export class UnreadablePayloadError extends BreakwaterError {
  readonly code = "UNREADABLE_PAYLOAD";

  constructor(reason: string, options?: ErrorOptions) {
    super(`Cannot read the cached value: ${reason}`, options);
  }
}

/** The message of anything thrown, since user code may throw what is not an `Error`. */
export function messageOf(thrown: unknown): string {
  const message = (thrown as Partial<Error> | null | undefined)?.message;
  return typeof message === "string" ? message : show(thrown);
}
