import { keyFilterOf, type KeyFilter } from "../bloom/filters";
import { payloadCodec, type PayloadCodec } from "../codec/payload";
import { invalid } from "../input/invalid";
import { keyText, type CacheKey } from "../input/key";
import { checkFunction, checkOptions } from "../input/options";
import { versionText } from "../input/version";
import type { OriginGate } from "../origin/gate";
import { gateOf } from "../origin/origins";
import { Copies } from "./copies";
import { Memory } from "./memory/memory";
import { operationsFor, type Operations } from "./operations";
import type { CacheOptions } from "./options";
import { LOAD_OPTIONS, policyOf, type Policy } from "./policy";
import type { Space } from "./space";

/** One cache's options, checked. */
export interface Config {
  readonly space: Space;
  readonly policy: Policy;
  readonly operations: (policy: Policy) => Operations;
  readonly codec: PayloadCodec<unknown>;
  /** Percent-encoded, as in the record. */
  readonly schema: string;
  readonly gate: OriginGate;
  readonly versionOf: ((value: unknown) => unknown) | undefined;
  readonly validKey: ((key: CacheKey) => boolean) | undefined;
  readonly filter: KeyFilter | undefined;
  readonly copies: Copies | undefined;
  readonly memory: Memory | undefined;
}

/** A value made ready for a script. */
export interface Encoded {
  readonly payload: string;
  readonly ttl: number;
  readonly version: string | undefined;
}

const OPTIONS = [
  ...LOAD_OPTIONS,
  "versionOf",
  "schema",
  "memory",
  "origin",
  "bloom",
  "validKey",
  "copies",
  "codec",
];
const LONGEST_SCHEMA = 128;

export function configure(space: Space, options: CacheOptions<unknown, CacheKey>): Config {
  checkOptions(options, OPTIONS, `cache ${space.name}`);
  const policy = policyOf({ ...options });
  const { versionOf, validKey, bloom, origin, memory } = options;
  if (versionOf !== undefined) checkFunction(versionOf, "versionOf");
  if (validKey !== undefined) checkFunction(validKey, "validKey");
  const label = options.schema === undefined ? "" : keyText(options.schema, "schema");
  if (label.length > LONGEST_SCHEMA) throw invalid("schema", "at most 128 characters", label);
  const schema = encodeURIComponent(label);
  const codec = payloadCodec<unknown>(options.codec);
  const gate = origin === undefined ? space.localGate : gateOf(origin);
  const filter = bloom === undefined ? undefined : keyFilterOf(bloom);
  const copies = (options.copies ?? 1) === 1 ? undefined : new Copies(space, options.copies);
  const config = {
    space,
    policy,
    operations: operationsFor(space, schema, policy),
    codec,
    schema,
    gate,
    versionOf: versionOf as Config["versionOf"],
    validKey,
    filter,
    copies,
    memory: memory === undefined ? undefined : Memory.of(space, memory, schema, options.codec, codec),
  };
  // Only now, so that a refused option leaves no trace.
  space.gate = gate;
  if (filter) space.filters.add(filter);
  if (copies) space.copies = copies;
  return config;
}

/** Throws if the codec, `ttl` or `versionOf` refuses the value. */
export function encode({ codec, versionOf }: Config, { ttl, notFoundTtl }: Policy, value: unknown): Encoded {
  const payload = codec.encode(value);
  if (value === undefined || value === null) {
    return { payload, ttl: typeof ttl === "number" ? ttl : Math.max(notFoundTtl, 1), version: undefined };
  }
  return {
    payload,
    ttl: typeof ttl === "number" ? ttl : ttl(value),
    version: versionOf && versionText(versionOf(value), "The result of versionOf"),
  };
}
