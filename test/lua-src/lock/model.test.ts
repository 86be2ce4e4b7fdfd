import fc from "fast-check";
import { expect, test } from "vitest";
import { describeScripts } from "../../support";
import { lockAt, TTL } from "./helpers";

/** The lock as its documentation tells it. */
class Model {
  phase: "free" | "held" | "offered" | "calling" = "free";
  owner = "";
  over = false;
  queue: string[] = [];
  private readonly arrivals: string[] = [];

  holds = (owner: string) => this.phase === "held" && this.owner === owner && !this.over;
  private offeredTo = (owner: string) => this.phase === "offered" && this.owner === owner;

  private enter(phase: Model["phase"], owner = "") {
    Object.assign(this, { phase, owner, over: false });
  }

  private handOver() {
    const first = this.queue.shift();
    this.enter(first ? "offered" : "free", first);
  }

  acquire(owner: string, queue: boolean) {
    if (this.over && !this.offeredTo(owner)) {
      if (this.phase === "offered" && this.queue.splice(0).length > 0) this.enter("calling");
      else this.handOver();
    }
    if (this.phase === "free" || this.offeredTo(owner)) this.enter("held", owner);
    if (this.holds(owner)) return "acquired";
    if (!queue) return "busy";
    if (this.queue.includes(owner)) return "waiting";
    if (!this.arrivals.includes(owner)) this.arrivals.push(owner);
    this.queue = this.arrivals.filter((each) => each === owner || this.queue.includes(each));
    return "joined";
  }

  release(owner: string) {
    const waits = this.offeredTo(owner) || this.queue.includes(owner);
    const verdict = this.holds(owner) ? "released" : waits ? "left" : "not-held";
    this.queue = this.queue.filter((each) => each !== owner);
    if (this.owner === owner) this.handOver();
    return verdict;
  }

  lose() {
    this.queue = [];
    this.enter("free");
  }
}

const steps = fc.array(
  fc.tuple(
    fc.constantFrom(
      "wait",
      "wait",
      "wait",
      "wait",
      "try",
      "extend",
      "release",
      "release",
      "elapse",
      "elapse",
      "lose",
    ),
    // Some owners are the start or end of others.
    fc.constantFrom("a", "ab", "b", "1", "a-long_owner-0123456789"),
  ),
  { minLength: 10, maxLength: 40 },
);

const bytes = fc.uint8Array({ maxLength: 40 }).map((array) => Buffer.from(array));
const number = fc.oneof(fc.constantFrom("0", "1", "9999999999999"), fc.stringMatching(/^\d{1,20}$/));
const nearRecord = fc
  .tuple(
    fc.constantFrom("held", "offered", "calling", "free", "other"),
    number,
    number,
    number,
    fc.constantFrom("", "a", "b"),
    fc.array(
      fc.oneof(
        bytes,
        fc.constantFrom(":a,", ",", "0000000000000001:b,", "7:a,").map((text) => Buffer.from(text)),
      ),
    ),
  )
  .map(([phase, fence, ends, count, owner, queue]) =>
    Buffer.concat([Buffer.from(`L1 ${phase} ${fence} ${ends} ${count} ${owner}|`), ...queue]),
  );

describeScripts("the lock scripts under random use", (scripts) => {
  test("they agree with a model, and every new grant has a higher fence", async () => {
    let run = 0;
    const property = fc.asyncProperty(steps, async (sequence) => {
      const lock = lockAt(scripts, `l:${run++}`);
      const model = new Model();
      const tickets = new Map<string, number>();
      let fence = 0;
      for (const [step, owner] of sequence) {
        const held = model.holds(owner);
        if (step === "wait" || step === "try") {
          const [verdict, value] = await (step === "try"
            ? lock.try(owner)
            : lock.wait(owner, tickets.get(owner)));
          expect(verdict).toBe(model.acquire(owner, step === "wait"));
          if (verdict === "acquired") {
            expect(Math.sign(value - fence)).toBe(held ? 0 : 1);
            fence = value;
          } else if (verdict !== "busy") tickets.set(owner, value);
        } else if (step === "extend") {
          expect(await lock.extend(owner, fence)).toBe(held ? "extended" : "not-held");
        } else if (step === "release") {
          expect(await lock.release(owner)).toBe(model.release(owner));
        } else if (step === "elapse") {
          await lock.elapse();
          model.over = true;
        } else {
          await scripts.client.del(lock.key);
          model.lose();
        }
        const [, holder = "", , , queue = []] = await lock.inspect();
        expect(holder).toBe(model.holds(model.owner) ? model.owner : "");
        const offered = model.phase === "offered" && !(model.over && model.queue.length === 0);
        expect(queue).toEqual(offered ? [model.owner, ...model.queue] : model.queue);
      }
    });
    await fc.assert(property, { seed: 9, numRuns: 80 });
  });

  test("any bytes in the key get a documented reply", async () => {
    const { key, channel } = lockAt(scripts);
    const calls = [
      [
        "lock.acquire",
        { owner: "a", ttl: TTL, queue: true, channel },
        /^(acquired|joined|waiting|full|unreadable)/,
      ],
      ["lock.extend", { owner: "a", fence: 1, ttl: TTL }, /^(extended|not-held)$/],
      ["lock.release", { owner: "a", channel }, /^(released|left|not-held)$/],
      ["lock.inspect", {}, /^(held|passing|free|unreadable)/],
    ] as const;
    const property = fc.asyncProperty(fc.oneof(bytes, nearRecord, nearRecord), async (record) => {
      for (const [script, args, replies] of calls) {
        await scripts.client.set(key, record, "PX", TTL);
        expect(String(await scripts.call(script, key, args))).toMatch(replies);
        expect(await scripts.client.pttl(key)).not.toBe(-1);
      }
    });
    await fc.assert(property, { seed: 9, numRuns: 200 });
  });

  test("any bytes as arguments are used, or refused by name with nothing written", async () => {
    const { key, channel } = lockAt(scripts);
    const argument = fc.oneof(bytes, number, fc.constant(""));
    const property = fc.asyncProperty(argument, argument, argument, async (owner, second, third) => {
      for (const [script, argv] of [
        ["lock.acquire", [second, "1", channel, owner, third]],
        ["lock.extend", [owner, second, third]],
        ["lock.release", [channel, owner]],
      ] as const) {
        await scripts.client.del(key);
        const reply = await scripts.callRaw(script, [key], [...argv]).catch((error: Error) => error);
        if (reply instanceof Error) {
          expect(reply.message).toMatch(/^BADARG lock\.\w+: (owner|ttl|ticket|fence) must be/);
          expect(await scripts.client.exists(key)).toBe(0);
        } else expect(String(reply)).toMatch(/^(acquired,\d{16}|not-held)$/);
      }
    });
    await fc.assert(property, { seed: 9, numRuns: 150 });
  });
});
