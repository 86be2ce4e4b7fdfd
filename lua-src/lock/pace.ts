// The timing of a queue, in milliseconds. Scripts and client share it.

/** How long a waiter has to pick up its turn, and how long a roll call lasts. */
export const PICK_UP = 200;

/** The first waiter asks often enough to keep its turn even when the message is lost. */
export const FIRST_ASKS_EVERY = 100;

/** The others ask only in case everyone before them has died. */
export const OTHERS_ASK_EVERY = 500;

/** Each change copies the queue, so its length bounds the time that a script takes. */
export const MOST_WAITERS = 2000;
