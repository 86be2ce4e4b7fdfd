// The limits that the scripts and their callers agree on.

/** A report counts for this long, so a process that has died or gone idle drops out. */
export const REPORT_LIFE = 5000;
export const MOST_PROCESSES = 1024;
export const LONGEST_REPORT = 65536;

/** A ranking's counts are halved this often, so that they follow the present. */
export const HALF_LIFE = 3000;
export const RANKING_LIFE = 10000;
export const MOST_RANKED = 256;
export const MOST_TALLIED = 64;
/** Percent-encoded. */
export const LONGEST_TALLIED_KEY = 1200;
/** Keeps every sum exact. */
export const MOST_READS = 1000000000000;
