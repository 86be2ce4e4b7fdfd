import { expectTypeOf } from "expect-type";
import { BreakwaterError, LockTimeoutError, UnsupportedValueError, type Breakwater } from "redis-breakwater";

declare const bw: Breakwater;

export function aListenerGetsItsEventsPayload() {
  const off = bw.on("redisDown", (event) =>
    expectTypeOf(event).toEqualTypeOf<{ node: string; error: Error }>(),
  );
  expectTypeOf(off).toEqualTypeOf<() => void>();
  bw.on("breaker", ({ state }) => expectTypeOf(state).toEqualTypeOf<"open" | "half-open" | "closed">());
  bw.on("deletePending", async ({ key }) => expectTypeOf(key).toEqualTypeOf<string | undefined>());

  // @ts-expect-error: no such event
  bw.on("error", () => undefined);
  // @ts-expect-error: redisUp has no error
  bw.on("redisUp", ({ error }) => error);
}

export function anErrorNarrowsByItsClass(error: unknown) {
  if (error instanceof BreakwaterError) expectTypeOf(error.code).toEqualTypeOf<string>();
  if (error instanceof LockTimeoutError) expectTypeOf<typeof error.code>().toEqualTypeOf<"LOCK_TIMEOUT">();
  if (error instanceof UnsupportedValueError) expectTypeOf(error.path).toEqualTypeOf<string>();
}
