import { LRUCache } from "lru-cache";
import { entry } from "../scripts/generated/entry";
import type { Operation } from "../scripts/operation";
import type { Script } from "../scripts/script";
import { leaseFor, staleFor, type Policy } from "./policy";
import type { Space } from "./space";

type OperationOf<S> = S extends Script<infer Args, never, infer Reply> ? Operation<Args, Reply> : never;

/** The scripts whose settings depend on a call's options. */
export interface Operations {
  readonly claim: OperationOf<typeof entry.getOrClaim>;
  readonly fill: OperationOf<typeof entry.fill>;
  readonly set: OperationOf<typeof entry.set>;
  readonly finishWrite: OperationOf<typeof entry.finishWrite>;
}

/** Calls with equal settings get the same operations, and so share commands. */
export function operationsFor(space: Space, schema: string, usual: Policy): (policy: Policy) => Operations {
  const common = prepare(space, schema, usual);
  const others = new LRUCache<string, Operations>({ max: 32 });
  others.set(signature(usual), common);
  return (policy) => {
    if (policy === usual) return common;
    const key = signature(policy);
    const operations = others.get(key) ?? prepare(space, schema, policy);
    others.set(key, operations);
    return operations;
  };
}

function signature(policy: Policy): string {
  const { jitter, notFoundTtl, staleWhileRevalidate, staleIfError, refreshAhead } = policy;
  return [jitter, notFoundTtl, staleWhileRevalidate, staleIfError, refreshAhead, leaseFor(policy)].join();
}

function prepare({ core, channel }: Space, schema: string, policy: Policy): Operations {
  const { jitter, notFoundTtl, staleWhileRevalidate, staleIfError, refreshAhead } = policy;
  const reading = { schema, staleWhileRevalidate, staleIfError, refreshAhead, leaseFor: leaseFor(policy) };
  const storing = { schema, channel, jitter, notFoundTtl, staleFor: staleFor(policy) };
  const { runner } = core;
  return {
    claim: runner.prepare(entry.getOrClaim, ({ notBefore }) => ({ notBefore, ...reading })),
    fill: runner.prepare(entry.fill, ({ notBefore }) => ({ notBefore, ...storing })),
    set: runner.prepare(entry.set, (link) => ({ deadline: link.deadline(), ...storing }), { ordered: true }),
    finishWrite: runner.prepare(entry.finishWrite, ({ notBefore }) => ({ notBefore, ...storing }), {
      ordered: true,
    }),
  };
}
