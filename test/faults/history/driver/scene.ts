import { setTimeout as sleep } from "node:timers/promises";
import type { Fault } from "../history";
import { entryKey, keyAt, lockKey, ORIGIN_KEY, type Epoch } from "../plan";
import type { Random } from "../random";
import type { Clients } from "./clients";
import type { Deployment } from "./deployment";

/** What a fault acts on. */
export interface Scene {
  deployment: Deployment;
  clients: Clients;
  epoch: Epoch;
  random: Random;
  /** Whether a fault may outlast an origin's lease of four seconds. */
  patient: boolean;
}

/** Does harm, undoes what must be undone, and notes on `fault` what the checker needs to know. */
export type Injector = (scene: Scene, fault: Fault) => Promise<unknown>;

/** A Redis key that is in heavy use. */
export function busyKey({ random, epoch }: Scene) {
  const key = keyAt(epoch.number, random.between(0, 1));
  const entry = entryKey(random.pick(epoch.caches), key);
  return random.pick([entry, entry, lockKey(key), ORIGIN_KEY]);
}

export function linger({ random }: Scene, least: number, most: number) {
  return sleep(random.between(least, most));
}
