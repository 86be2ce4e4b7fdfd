// Generated from lua-src/ by `npm run build:lua`. Do not edit.
import { bloom } from "./bloom";
import { copy } from "./copy";
import { entry } from "./entry";
import { lock } from "./lock";
import { origin } from "./origin";
import { tag } from "./tag";

export const bundle = { bloom, copy, entry, lock, origin, tag };
