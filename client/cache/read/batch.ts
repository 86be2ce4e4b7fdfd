import { isMap } from "node:util/types";
import { invalid } from "../../input/invalid";
import { keyText, type CacheKey } from "../../input/key";
import type { BatchLoader } from "../options";
import type { Load } from "./load";
import { LoaderCall } from "./loader-call";

/**
 * Gathers the keys that one `getOrSetMany` has claimed into calls of its loader. It waits only for Redis's
 * verdicts, never for other callers' loads, so two batches cannot wait for each other.
 */
export class Batch {
  private claimed: Load[] = [];
  /** Starts at one for the caller, who is still adding keys. */
  private undecided = 1;

  constructor(
    private readonly loader: BatchLoader<unknown, CacheKey>,
    private readonly maxBatchSize: number,
  ) {}

  keyAsked(): void {
    this.undecided++;
  }

  keyDecided(): void {
    if (--this.undecided === 0) this.flush();
  }

  add(load: Load): void {
    const count = this.claimed.push(load);
    if (count >= this.maxBatchSize) this.flush();
    // A key taken over from a failed load elsewhere comes late, and usually not alone.
    else if (this.undecided === 0 && count === 1) setImmediate(this.flush.bind(this));
  }

  private flush(): void {
    const [first, ...rest] = this.claimed.filter((load) => !load.over);
    this.claimed = [];
    if (first) new BatchCall([first, ...rest], this.loader).enter();
  }
}

class BatchCall extends LoaderCall {
  constructor(
    loads: [Load, ...Load[]],
    private readonly loader: BatchLoader<unknown, CacheKey>,
  ) {
    super(loads, undefined);
  }

  invoke(): unknown {
    const { loader } = this;
    return loader({ keys: this.loads.map((load) => load.leader.key), signal: this.signal });
  }

  protected deliver(rows: unknown): void {
    if (!isMap(rows)) throw invalid("A batch loader's result", "a Map from keys to values", rows);
    const byId = new Map<string, unknown>();
    for (const [key, value] of rows) byId.set(keyText(key, "A key in the batch loader's Map"), value);
    for (const load of this.loads) load.loaded(byId.get(load.leader.id));
  }
}
