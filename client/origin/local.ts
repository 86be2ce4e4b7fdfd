import type { Core } from "../core/core";
import type { OriginGate } from "./gate";
import { DEFAULT_MAX_QUEUE, PermitGate, type Supply } from "./permit-gate";

export const DEFAULT_CONCURRENCY = 64;

const FIXED: Supply = {
  permits: () => DEFAULT_CONCURRENCY,
  mostUntracked: DEFAULT_CONCURRENCY / 2,
  headroom: (running) => DEFAULT_CONCURRENCY - running,
  takeStart: () => true,
  demandChanged: () => undefined,
};

/** The ceiling of a cache that has no `origin`. It holds for this process alone, and needs no Redis. */
export function localGate(core: Core, name: string): OriginGate {
  return new PermitGate(name, FIXED, DEFAULT_MAX_QUEUE, core.life);
}
