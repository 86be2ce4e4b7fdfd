interface Taker {
  due: number;
}

/** The permits taken if everybody had at least `level`. */
function takenAt(takers: Taker[], level: number): number {
  let taken = 0;
  for (const taker of takers) taken += Math.max(taker.due, level);
  return taken;
}

function highestLevel(takers: Taker[], limit: number, most: number): number {
  if (takenAt(takers, most) <= limit) return most;
  let fits = 0;
  let tooHigh = most;
  while (tooHigh - fits > 1) {
    const level = Math.floor((fits + tooHigh) / 2);
    if (takenAt(takers, level) <= limit) fits = level;
    else tooHigh = level;
  }
  return fits;
}

/**
 * Permits that nobody needs wait with the members, so that a load starts without a round trip, and an outage
 * finds them evenly spread. Those with the fewest come first, up to `most` each.
 */
export function spreadSpare(takers: Taker[], limit: number, most: number): void {
  const level = highestLevel(takers, limit, most);
  // Too few to go round still save some members from having none.
  let odd = level === 0 && most > 0 ? limit - takenAt(takers, 0) : 0;
  for (const taker of takers) {
    taker.due = Math.max(taker.due, level);
    if (taker.due > 0 || odd === 0) continue;
    taker.due = 1;
    odd--;
  }
}
