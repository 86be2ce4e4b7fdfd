// `breakwater duties`: a cache's definition, as Redis holds it.
import { copiesIn, filterIn, JSON_DUTY, PENDING_DUTY, readDuties } from "../../lua-src/definition/record";
import { definitionKey } from "../../lua-src/runtime/names";
import { UnknownDutyError } from "../api/cache";
import { InvalidArgumentError, show } from "../core/errors";
import type { Instance } from "../instance";
import { definition } from "../scripts/generated/definition";
import { BacklogShards } from "../write-behind/shards";
import { checkKnown } from "./known-caches";
import { duration, EXIT, printable, table, type ExitCode } from "./output";
import type { Session } from "./session";

function meaningOf(duty: string): string {
  const [copies, filter] = [copiesIn(duty), filterIn(duty)];
  if (copies !== undefined) return `a change drops ${copies} copies`;
  if (filter !== undefined) return `a change adds its key to the filter ${filter}`;
  if (duty === JSON_DUTY) return "only plain JSON is stored";
  return duty === PENDING_DUTY ? "a miss looks for a write-behind change first" : "unknown to this version";
}

export async function printDuties(
  session: Session,
  cache: string,
  retired: string | undefined,
): Promise<ExitCode> {
  const instance = await session.instance();
  await checkKnown(session, cache);
  const key = definitionKey(instance.prefix, cache);
  if (retired !== undefined) await retire(instance, cache, retired);
  const [record, link] = await instance.transport.get.callAt(key, []);
  const stored = record === null ? [] : readDuties(record);
  if (!stored) throw new UnknownDutyError(cache, "a definition of another format");
  const duties = stored.map(({ name, since }) => ({
    name,
    ageMs: Math.max(Math.round(link.repliedAt - since), 0),
  }));
  session.print({ ok: true, cache, retired, duties }, () =>
    [
      ...(retired === undefined
        ? []
        : [`Retired ${printable(retired)}. A process that still needs it will declare it again.`]),
      duties.length === 0
        ? `${cache} has no duties.`
        : table(
            ["DUTY", "AGE", "MEANING"],
            duties.map(({ name, ageMs }) => [name, duration(ageMs), meaningOf(name)]),
          ),
    ].join("\n"),
  );
  return EXIT.ok;
}

async function retire(instance: Instance, cache: string, duty: string): Promise<void> {
  if (duty === PENDING_DUTY) {
    const { pending, setAside, unreadableShards } = await new BacklogShards(instance, cache).stats();
    if (pending + setAside + unreadableShards > 0) {
      throw new InvalidArgumentError(
        `${cache} still has write-behind changes, which reads must find. Flush or discard them first`,
      );
    }
  }
  const verdict = await instance.transport
    .prepare(definition.retire, undefined)
    .call(definitionKey(instance.prefix, cache), duty);
  if (verdict === "unknown")
    throw new InvalidArgumentError(
      `${cache} has no duty ${show(duty)}: \`breakwater duties ${cache}\` lists them`,
    );
}
