const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** Such as `0.4`, `12` or `1.25K`. */
export function figure(amount: number): string {
  return COMPACT.format(amount < 10 ? Math.round(amount * 10) / 10 : Math.round(amount));
}

export function rate(perSecond: number): string {
  return `${figure(perSecond)}/s`;
}

export function percent(part: number, whole = 1): string {
  if (whole === 0) return "-";
  // A read and its outcome can fall into different reports.
  const share = Math.min(part / whole, 1) * 100;
  return `${share > 0 && share < 10 ? share.toFixed(1) : Math.round(share)}%`;
}
