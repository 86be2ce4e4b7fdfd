/**
 * The calls of an operation that have not been sent yet, by name. Only these may be shared: one that has
 * left could have run before a change that the newcomer has already seen resolve.
 */
export class Unsent<Value> {
  private values = new Map<string, Value>();
  private round = -1;

  constructor(private readonly operation: { readonly round: number }) {}

  /** Whether no call is unsent. */
  get empty(): boolean {
    return this.round !== this.operation.round;
  }

  get(name: string): Value | undefined {
    return this.round === this.operation.round ? this.values.get(name) : undefined;
  }

  /** Call before the operation is given the call, which may send it at once. */
  set(name: string, value: Value, round = this.operation.round): void {
    if (this.round !== round) this.values = new Map();
    this.round = round;
    this.values.set(name, value);
  }

  /** The unsent call of this name, or else the one that `call` makes. */
  share(name: string, call: () => Value): Value {
    let value = this.get(name);
    if (value === undefined) {
      const { round } = this.operation;
      this.set(name, (value = call()), round);
    }
    return value;
  }
}
