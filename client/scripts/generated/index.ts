// Generated from lua-src/ by `npm run build:lua`. Do not edit.

export const bundle = {  };
