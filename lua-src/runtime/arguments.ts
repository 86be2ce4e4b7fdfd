// One reader for each type in types.ts, found by its name. Each returns `undefined` for text that it refuses.

export function asToken(raw: string): string | undefined {
  if (raw.length > 64) return undefined;
  const [text] = string.match(raw, "^[%w_-]+$");
  return text;
}

export function asLabel(raw: string): string | undefined {
  if (raw.length > 16384) return undefined;
  // The ranges are printable ASCII around "," and "|".
  const [text] = string.match(raw, "^[!-+.-{}~-]*$");
  return text;
}

export function asChannel(raw: string): string | undefined {
  return raw !== "" ? raw : undefined;
}

function wholeArgument(raw: string, least: number, most: number): number | undefined {
  // Settings that are off are 0, and a command for one key spends most of its time on settings.
  if (raw === "0" && least === 0) return 0;
  const [text] = string.match(raw, "^%d+$");
  if (text === undefined) return undefined;
  const value = tonumber(raw) as number;
  return value >= least && value <= most ? value : undefined;
}

export function asMillis(raw: string): number | undefined {
  return wholeArgument(raw, 0, 315576000000);
}

export function asLifetime(raw: string): number | undefined {
  return wholeArgument(raw, 1, 315576000000);
}

export function asInstant(raw: string): number | undefined {
  return wholeArgument(raw, 0, 9007199254740991);
}

export function asCount(raw: string): number | undefined {
  return wholeArgument(raw, 0, 9007199254740991);
}

export function asShare(raw: string): number | undefined {
  if (raw === "0") return 0;
  // On its own, tonumber also takes spaces, hexadecimal and "nan".
  const [text] = string.match(raw, "^[%d.][%d.eE+-]*$");
  const value = tonumber(text ?? "");
  return value !== undefined && value <= 1 ? value : undefined;
}

export function asVersion(raw: string): string | undefined {
  const [text] = string.match(raw, "^%-?[1-9]%d*$");
  if (text === undefined) return raw === "0" ? raw : undefined;
  if (raw.length < 20) return raw;
  if (raw.length > 20) return undefined;
  // Both limits are 20 characters long, and too large for a Lua number to hold exactly.
  if (string.sub(raw, 1, 1) === "-") return string.sub(raw, 2) <= "9223372036854775808" ? raw : undefined;
  return raw <= "18446744073709551615" ? raw : undefined;
}
