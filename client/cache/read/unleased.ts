import { Load } from "./load";
import type { Read } from "./read";

/**
 * Loads without Redis's say, and stores nothing. With no lease to prove that a running load is still
 * current, a caller shares only one that has not begun; so a key has one load running and one next.
 */
export function loadUnleased(read: Read): void {
  if (read.done) return;
  read.watch();
  const { unleased, counters } = read.config.space;
  const { bypass } = read.policy;
  const latest = bypass ? undefined : unleased.get(read.id);
  const comparable = latest?.leader.config.schema === read.config.schema ? latest : undefined;
  if (comparable && !comparable.begun) {
    comparable.join([read]);
    read.decide();
    return;
  }
  const load = new Load(read, undefined, false).join([read]);
  if (!bypass) {
    counters.unprotectedLoads++;
    unleased.set(read.id, load);
  }
  if (comparable) {
    comparable.next = load;
    read.decide();
  } else {
    counters.missedKeys++;
    load.begin();
  }
}
