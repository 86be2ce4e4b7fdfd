/** A value that can be sent as a script argument. `undefined` travels as "", a boolean as 0 or 1. */
export type Argument = string | number | bigint | boolean | Buffer | undefined;

/** One compiled script. The build writes these from the signatures in lua-src/. */
export interface Script<Args extends Argument[] = never, Settings = never, Reply = unknown, Exact = unknown> {
  /** `group.name`, as in the manifest. */
  readonly name: string;
  readonly sha1: string;
  readonly source: string;
  readonly readOnly: boolean;
  /** The arguments that each key has, in order. */
  readonly args: readonly string[];
  /** The places of those that take any bytes. */
  readonly payloads: readonly number[];
  /** The arguments that all keys of one command share, in order. */
  readonly settings: readonly string[];
  /** The settings that name a channel, and so take the prefix. */
  readonly channels: readonly string[];
  /** Only a one-key script has these. Its options are typed as its settings. */
  readonly options?: readonly string[];
  /** Its reply is a list of keys. */
  readonly repliesKeys?: boolean;
  /** Never set: they carry the types. `Exact` is the reply where bytes that are not text stay bytes. */
  readonly signature?: (args: Args, settings: Settings) => Reply;
  readonly exact?: () => Exact;
}

/** Ends a batch command whose later keys bring only their payloads, and take the other arguments of the first. */
export const DITTO = "ditto";

/** The arguments of one key to a script. */
export type ArgsOf<S> = S extends { signature?: (args: infer Args, settings: never) => unknown }
  ? Args
  : never;

/** The reply of one key to a script. */
export type ReplyOf<S> = S extends { signature?: (...args: never) => infer Reply } ? Reply : never;

export function toWire(argument: Argument): string | Buffer {
  if (typeof argument === "string" || typeof argument === "object") return argument;
  if (typeof argument === "boolean") return argument ? "1" : "0";
  return argument === undefined ? "" : String(argument);
}
