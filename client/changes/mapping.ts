import { tagText } from "../cache/tags";
import { keyText, type CacheKey } from "../input/key";
import { show } from "../input/show";
import { versionText } from "../input/version";
import { reasonOf, RowMappingError } from "./errors";
import type { RowChange } from "./formats/change";
import type { Plan } from "./plan";
import type { Getter, Rule } from "./rules";
import type { Row } from "./types";

const HIGHEST_VERSION = 2n ** 64n - 1n;

/** One row as a rule sees it. It notices the mistakes that would otherwise delete the wrong key in silence. */
class Image {
  /** A column that a rule read, and the row lacks. */
  lacked: string | undefined;
  private readonly watched: Row;

  constructor(
    row: Row,
    private readonly partial: boolean,
  ) {
    this.watched = new Proxy(row, {
      get: (_, column) => {
        const value: unknown = Reflect.get(row, column);
        if (typeof column !== "string" || column === "toJSON") return value;
        if (value === undefined) {
          if (!partial) throw new Error(`the row has no column ${show(column)}`);
          this.lacked = column;
        } else if (Number.isInteger(value) && !Number.isSafeInteger(value)) {
          throw new Error(`column ${show(column)} was rounded when it was parsed: pass the message as text`);
        }
        return value;
      },
    });
  }

  /** What `getter` gives, as a list. Of a partial row, as much as can be worked out. */
  list(getter: Getter | undefined): unknown[] {
    if (!getter) return [];
    try {
      const values = [getter(this.watched)].flat();
      // An async function is refused as a bad key, and must not also end the process by rejecting.
      for (const value of values) if (value instanceof Promise) value.catch(() => undefined);
      // No entry has the empty key or tag, so a blank column names nothing.
      return values.filter(
        (value) => value !== null && value !== "" && (value !== undefined || this.lacked === undefined),
      );
    } catch (error) {
      if (this.partial && this.lacked !== undefined) return [];
      throw error;
    }
  }

  version(getter: Getter | undefined): bigint | undefined {
    const [version] = this.list(getter);
    return version === undefined ? undefined : BigInt(versionText(version, "version"));
  }
}

/**
 * The lowest version that a key may have once its row has left it. One above the old row's refuses a lagging
 * replica, and no more than that spares the next row to take the key. If the row only moved and its version
 * stood still, it may move back at that version.
 */
function floorOfVacated(old: bigint | undefined, moved: bigint | undefined): bigint | undefined {
  if (old === undefined) return undefined;
  return old === HIGHEST_VERSION || (moved !== undefined && moved <= old) ? (moved ?? old) : old + 1n;
}

/**
 * Adds what one row's change invalidates to `plan`, and returns a needed column that the old row lacks. When
 * a part of the rule fails the others still count, and the error is thrown last.
 */
export function mapRow(
  rule: Rule,
  { before, after, partial = false }: RowChange,
  plan: Plan,
): string | undefined {
  let failure: RowMappingError | undefined;
  const attempt = <Result>(part: string, step: () => Result): Result | undefined => {
    try {
      return step();
    } catch (cause) {
      failure ??= new RowMappingError(`The ${part} for ${rule.label} failed: ${reasonOf(cause)}`, { cause });
      return undefined;
    }
  };
  const invalidate = (image: Image, version: bigint | undefined): void => {
    attempt("key", () => {
      for (const key of image.list(rule.key)) plan.delete(rule, key as CacheKey, keyText(key), version);
    });
    attempt("tags", () => {
      for (const tag of image.list(rule.tags)) plan.deleteByTag(rule, tagText(tag));
    });
  };

  const now = after && new Image(after, false);
  const version = attempt("version", () => now?.version(rule.version));
  if (now) invalidate(now, version);
  const old = before && new Image(before, partial);
  if (old) {
    // An image of its own, since an old row without a version only costs the floor.
    const oldVersion = attempt("version", () => new Image(before, partial).version(rule.version));
    invalidate(old, now && version === undefined ? undefined : floorOfVacated(oldVersion, version));
  }
  if (failure) throw failure;
  return old?.lacked;
}
