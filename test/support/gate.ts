export type Gate<T> = Promise<T> & { open(value: T): void; fail(error: unknown): void };

/** A promise that the test settles, to put the steps of a race in order. */
export function gate<T = void>(): Gate<T> {
  let open!: (value: T) => void;
  let fail!: (error: unknown) => void;
  const promise = new Promise<T>((resolve, reject) => {
    open = resolve;
    fail = reject;
  });
  return Object.assign(promise, { open, fail });
}
