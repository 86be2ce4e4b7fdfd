import { ClosedError, RedisRefusedError, RedisUnavailableError } from "../errors";
import { show } from "../input/show";
import { OldRowUnknownError, reasonOf, RowMappingError } from "./errors";
import type { TableChange } from "./formats/change";
import { mapRow } from "./mapping";
import { Plan } from "./plan";
import type { Reporter } from "./reporter";
import type { Rule, Rules } from "./rules";

/** Parses one message. */
export type Reading = () => TableChange | undefined;

const isOutage = (error: unknown): boolean =>
  [RedisUnavailableError, RedisRefusedError, ClosedError].some((Kind) => error instanceof Kind);

/** Turns messages into invalidations. */
export class Applier {
  private readonly warned = new Set<Rule>();

  constructor(
    private readonly rules: Rules,
    private readonly reporter: Reporter,
  ) {}

  /** Resolves to the fault of each message that has one. Rejects when Redis fails: then try them all again. */
  async apply(messages: readonly Reading[]): Promise<(Error | undefined)[]> {
    const plan = new Plan();
    const faults = messages.map((read) => this.add(read, plan));
    try {
      await plan.run();
      return faults;
    } catch (cause) {
      if (isOutage(cause)) throw cause;
      // One of the cache's own functions, such as `copies`, refuses a key: find whose it is.
      if (messages.length === 1)
        return [new RowMappingError(`The cache refused a key: ${reasonOf(cause)}`, { cause })];
      for (const [at, read] of messages.entries()) [faults[at]] = await this.apply([read]);
      return faults;
    }
  }

  private add(read: Reading, plan: Plan): Error | undefined {
    let change: TableChange | undefined;
    this.reporter.counts.messages++;
    try {
      change = read();
    } catch (error) {
      return error as Error;
    }
    const rules = change ? this.rules.of(change) : [];
    if (rules.length === 0) this.reporter.counts.ignored++;
    if (!change) return undefined;
    let fault: Error | undefined;
    for (const rule of rules) {
      if (change.rows === "all") {
        plan.clear(rule);
        continue;
      }
      for (const row of change.rows) {
        try {
          const lacked = mapRow(rule, row, plan);
          if (lacked !== undefined) this.oldRowUnknown(rule, lacked, plan);
        } catch (error) {
          fault ??= error as Error;
        }
      }
    }
    return fault;
  }

  private oldRowUnknown(rule: Rule, column: string, plan: Plan): void {
    this.reporter.counts.oldRowsUnknown++;
    if (rule.clearIfUnknown) plan.clear(rule);
    if (rule.clearIfUnknown || this.warned.has(rule)) return;
    this.warned.add(rule);
    const fix = "Have the database send whole rows (REPLICA IDENTITY FULL in PostgreSQL)";
    this.reporter.trouble(
      new OldRowUnknownError(
        `The rule for ${rule.label} needs the old value of ${show(column)}, which the message lacks. ${fix}`,
      ),
    );
  }
}
