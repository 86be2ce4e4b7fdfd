import type { Row } from "../harness/row";
import { BLOOM_ROWS } from "./bloom";
import { CACHE_ROWS } from "./cache";
import { FOOTPRINT_PARTS, FOOTPRINT_ROW } from "./footprint";
import { LOCK_ROWS, LONG_QUEUE_ROW } from "./locks";

/** The rows that have targets, against every peer. */
export const TABLE: Row[] = [...CACHE_ROWS, ...LOCK_ROWS, ...BLOOM_ROWS, FOOTPRINT_ROW];

/** Every other feature, beside plain ioredis where it can do the same. */
export const WIDE: Row[] = [LONG_QUEUE_ROW, ...FOOTPRINT_PARTS];
