import type { Core } from "../core/core";
import { checkName, type CacheKey } from "../input/key";
import { Cache } from "./cache";
import { configure } from "./config";
import type { CacheOptions } from "./options";
import { Space } from "./space";
import { expelRestored } from "./write/expel";

/** The caches of one instance. */
export class Caches {
  readonly spaces = new Map<string, Space>();

  constructor(
    private readonly core: Core,
    private readonly monitor?: { watch(space: Space): void },
  ) {}

  cache<V, K extends CacheKey>(name: string, options: CacheOptions<V, K>): Cache<V, K, never> {
    this.core.life.checkOpen();
    let space = this.spaces.get(checkName(name, "A cache's name"));
    if (!space) {
      if (this.spaces.size === 0) expelRestored(this.core);
      this.spaces.set(name, (space = new Space(this.core, name)));
      this.monitor?.watch(space);
    }
    return new Cache(configure(space, options as CacheOptions<unknown, CacheKey>));
  }
}
