import type { KeyFilter } from "../../bloom/filters";
import type { Stage } from "./read";

/** Turns unknown keys away before they are claimed, so that they write nothing to Redis. */
export function filterStage(filter: KeyFilter, next: Stage): Stage {
  return (read) => {
    void filter.mayHold(read.id).then((may) => {
      if (may) {
        next(read);
        return;
      }
      read.config.space.counters.filterRefusals++;
      read.answer(undefined, "refused", false);
    });
  };
}
