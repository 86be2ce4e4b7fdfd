import { performance } from "node:perf_hooks";
import type { Space } from "../cache/space";
import type { Core } from "../core/core";
import { newToken } from "../core/token";
import { fleet } from "../scripts/generated/fleet";
import type { Operation } from "../scripts/operation";
import { boardKey, rankingKey } from "./report";
import { Watch, type Round } from "./watch";

const EVERY = 1000;
/** The busiest ones. Their report stays within the script's limit. */
const MOST_CACHES = 64;
const IGNORE = (): void => undefined;

/** Tells Redis what this process's caches are doing, for `breakwater top` and `hotkeys`. It sleeps while they are idle. */
export class Reporter {
  private readonly member = newToken();
  private readonly watches: Watch[] = [];
  private readonly report: Operation<[string, string], string>;
  private readonly merge: Operation<[string, number, string | undefined], string>;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly core: Core) {
    this.report = core.runner.prepare(fleet.report, undefined);
    // Few to a command, since Redis serves nobody else meanwhile.
    this.merge = core.runner.prepare(fleet.merge, undefined, { mostKeys: 4 });
    core.life.onClosing(this.sleep.bind(this));
  }

  watch(space: Space): void {
    this.watches.push(new Watch(space, this.wake.bind(this)));
  }

  private wake(): void {
    if (this.timer || this.core.life.closing) return;
    for (const { history } of this.watches) history.resume(performance.now());
    this.timer = setInterval(this.tick.bind(this), EVERY).unref();
  }

  private sleep(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    for (const { sampler } of this.watches) sampler.rest();
  }

  private tick(): void {
    const now = performance.now();
    const rounds = this.watches.map((watch) => watch.look(now));
    if (rounds.some((round) => round.active)) this.send(rounds);
    else this.sleep();
  }

  /** Nothing is retried: the next report covers the same seconds, and a ranking needs only shares. */
  private send(rounds: Round[]): void {
    const { prefix } = this.core;
    const busiest = rounds
      .filter(({ report }) => report)
      .sort((a, b) => (b.report?.reads ?? 0) - (a.report?.reads ?? 0))
      .slice(0, MOST_CACHES);
    for (const { cache, reads, tally } of busiest) {
      if (reads > 0 || tally !== "")
        this.merge.call(rankingKey(prefix, cache), newToken(), reads, tally).catch(IGNORE);
    }
    this.report
      .call(boardKey(prefix), this.member, JSON.stringify(busiest.map(({ report }) => report)))
      .catch(IGNORE);
  }
}
