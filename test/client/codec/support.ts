import { deepStrictEqual } from "node:assert";

/** Node's comparison also checks prototypes, -0, undefined fields and the class of bytes. */
export const expectSame = deepStrictEqual;

/** Redis keeps a payload as UTF-8. */
export const throughRedis = (codec, value) => codec.decode(Buffer.from(codec.encode(value)).toString());

export class Money {
  constructor(
    public cents,
    public notes = [],
  ) {}
}

export const moneyType = {
  name: "Money",
  class: Money,
  encode: (money) => [money.cents, money.notes],
  decode: ([cents, notes]) => new Money(cents, notes),
};
