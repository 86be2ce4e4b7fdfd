// What a miss asks of a cache's duties before it loads: its Bloom filter, and write-behind's pending changes.
import { filterDuty } from "../../lua-src/definition/record";
import type { KeyFilter } from "../contracts";
import type { Definition } from "./definition";
import type { Namespace } from "./namespace";
import type { Read } from "./read";

/** How long a call waits for a pending change that stands in its way. */
export const WAIT_FOR_FLUSH = 2000;

/** The payload of a write-behind change that the database does not have yet. */
export async function findPending({ duties }: Definition, read: Read): Promise<string | undefined> {
  const patience = read.loader ? Math.min(WAIT_FOR_FLUSH, read.policy.loadTimeout / 2) : 0;
  return read.runInAsyncScope(() => duties.pendingChanges?.find(read.id, read.handle, patience));
}

/** Turns unknown keys away before they are claimed, so that they write nothing to Redis. */
export class FilterScreen {
  /** The spot checks under way. Each resolves to whether it found a row. */
  private readonly checks = new Map<string, Promise<boolean>>();

  constructor(
    private readonly namespace: Namespace,
    private readonly definition: Definition,
  ) {}

  /** Whether the read goes on, perhaps as a spot check. If not, it has been answered. */
  async admits(read: Read, filter: KeyFilter): Promise<boolean> {
    const { definition, checks } = this;
    await definition.confirm();
    if (!definition.inForce(filterDuty(filter.name))) return true;
    // A rebuild from the database leaves out a key whose only change is still pending.
    const pending =
      definition.duties.pendingChanges && (await findPending(definition, read).catch(() => "unreadable"));
    if (pending !== undefined || (await filter.mayHold(read.id))) return true;
    if (read.done) return false;
    const check = checks.get(read.id);
    if (check) {
      read.watch();
      read.decide();
      if (await check) return true;
    } else if (!read.policy.warming && filter.takeSpotCheck()) {
      this.check(read, filter);
      return true;
    }
    read.refuse();
    return false;
  }

  private check(read: Read, filter: KeyFilter): void {
    const { counters, instance, name } = this.namespace;
    counters.spotChecks++;
    const check = new Promise<boolean>((resolve) => read.becomeSpotCheck(resolve));
    this.checks.set(read.id, check);
    // Until the add has landed, other callers of the key learn from this check that it exists.
    const ended = check.then(async (found) => {
      if (found && (await filter.noteGap(read.id, name))) counters.filterGaps++;
      this.checks.delete(read.id);
    });
    instance.life.track(ended);
  }
}
