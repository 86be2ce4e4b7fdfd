// What the scripts and their clients must agree on.

/** A member renews at least this often, in milliseconds. */
export const HEARTBEAT = 1000;

/** Permits that were not renewed for this long go to the other members. */
export const PERMIT_LEASE = 4000;

/** The message that asks every member to renew. Any other is a list of members, joined by commas. */
export const EVERYONE = "*";
