import fc from "fast-check";
import { expect, test } from "vitest";
import { describeScripts } from "../../support";
import { Model, TERMS } from "./model";
import { age, entryAt, MINUTE } from "./support";

const WEIGHTS = { claim: 8, fill: 4, pass: 4, renew: 1, abandon: 3, set: 2, delete: 1, markStale: 2 };
const KINDS = Object.entries({ ...WEIGHTS, begin: 1, finish: 2, evict: 1 });

const step = fc.record({
  kind: fc.constantFrom(...KINDS.flatMap(([kind, weight]) => Array<string>(weight).fill(kind))),
  token: fc.constantFrom("a", "b"),
  payload: fc.constantFrom("1", "2", "3", "null"),
  version: fc.option(fc.integer({ min: -1, max: 3 }), { nil: undefined, freq: 2 }),
  minutes: fc.nat(3),
  ifError: fc.constantFrom(0, TERMS.staleFor),
});
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

describeScripts("the entry scripts", (scripts) => {
  /** What Redis answers, and what the model does. */
  async function run(entry: ReturnType<typeof entryAt>, model: Model, given: Step): Promise<unknown[]> {
    const { kind, token, payload, version, minutes, ifError } = given;
    const leaseFor = TERMS.lease * MINUTE;
    const value = { version, ttl: TERMS.ttl * MINUTE, staleFor: TERMS.staleFor * MINUTE };
    switch (kind) {
      case "claim": {
        const windows = { staleWhileRevalidate: minutes * MINUTE, staleIfError: ifError * MINUTE };
        const [verdict, record] = await entry.claim(token, { leaseFor, ...windows });
        const expected = model.claim(token, minutes, ifError);
        return [`${verdict} ${record?.split("|")[1]}`, `${expected[0]} ${expected[1]}`];
      }
      case "fill":
      case "finish":
        return [await entry[kind](token, payload, value), model[kind](token, payload, version)];
      case "renew":
      case "begin":
        return [await entry[kind](token, leaseFor), model[kind](token)];
      case "abandon":
        return [await entry.abandon(token, minutes * MINUTE), model.abandon(token, minutes)];
      case "set":
        return [await entry.set(payload, value), model.set(payload, version)];
      case "delete":
      case "markStale":
        return [await entry[kind](version), model[kind](version)];
      case "evict":
        model.evict();
        await scripts.client.del(entry.key);
        return [];
      default:
        model.pass(minutes);
        // A little more, so that a time which ends exactly now has surely ended.
        await age(scripts.client, entry.key, minutes * MINUTE + 500);
        return [];
    }
  }

  test("answer as the model does, and never leave a key without a TTL", async () => {
    const seen = new Set<string>();
    let runs = 0;
    const agrees = fc.asyncProperty(fc.array(step, { maxLength: 50, size: "max" }), async (steps) => {
      const [entry, model] = [entryAt(scripts, String(runs++)), new Model()];
      for (const each of steps) {
        const [actual, expected] = await run(entry, model, each);
        expect(actual).toBe(expected);
        expect(await scripts.client.pttl(entry.key)).not.toBe(-1);
        if (typeof actual === "string") seen.add(`${each.kind} ${actual.split(" ")[0]}`);
      }
    });
    await fc.assert(agrees, { seed: 1, numRuns: 250 });
    const rare = ["claim stale", "claim refresh", "claim not-found", "fill older", "finish stored"];
    expect([...seen]).toEqual(expect.arrayContaining(rare));
  });
});
