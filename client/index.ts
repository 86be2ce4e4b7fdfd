export { createBreakwater, type Breakwater, type BreakwaterOptions } from "./breakwater";
export type { BreakwaterEvents } from "./core/events";
export type { Duration } from "./input/duration";
export type { CacheKey } from "./input/key";
export type { IoredisClient } from "./scripts/connection/source";
export type { Scripts } from "./scripts/typed-calls";
export type { BreakwaterStats } from "./stats";
export * from "./errors";

export type { Cache } from "./cache/cache";
export * from "./cache/errors";
export type * from "./cache/options";
export type { CacheStats } from "./cache/stats";
export type { KeepWarmOptions, WarmOptions, WarmProgress } from "./cache/warm";

export * from "./behind/errors";
export type * from "./behind/types";

export type { Codec } from "./codec/codec";
export { UnreadablePayloadError } from "./codec/errors";
export type { ExtraType } from "./codec/extra-types";
export { jsonCodec, type JsonCodec } from "./codec/json-codec";

export { LockLostError, LockQueueFullError, LockTimeoutError, LockUnreadableError } from "./lock/errors";
export type { Lock, LockOptions, LockStats } from "./lock/locks";

export { BreakerOpenError, OriginOverloadedError } from "./origin/errors";
export type { BreakerOptions, Origin, OriginOptions, OriginStats } from "./origin/origins";

export { AddsUndeliveredError, RebuildInterruptedError } from "./bloom/errors";
export type {
  BloomFilter,
  BloomInfo,
  BloomKeys,
  BloomOptions,
  BloomSource,
  RebuildOptions,
  RebuildProgress,
} from "./bloom/filters";
