import { setTimeout as sleep } from "node:timers/promises";
import { now } from "../clock";
import { type Check, HOT, observe, type Outcome, repeated, type Scenario } from "../scenario";
import { cacheAndExpire } from "./expire";

const SLOW_QUERY_MS = 1500;

const oneQuery = ({ queries }: Outcome): Check[] => [["1 query", queries === 1]];

export const cold: Scenario = {
  id: "cold",
  title: "A hot key is not cached yet",
  play: (stage) => observe(stage, () => stage.app.read(repeated(HOT))),
  checks: oneQuery,
};

export const expired: Scenario = {
  id: "expired",
  title: "A hot key has expired",
  async play(stage) {
    await cacheAndExpire(stage, [HOT]);
    // The expired value is now a wrong answer.
    await stage.database.rename(HOT);
    return cold.play(stage);
  },
  checks: oneQuery,
};

export const stale: Scenario = {
  id: "stale",
  title: "A hot key has expired, and its query is slow",
  settings: { staleWhileRevalidate: "1m" },
  async play(stage) {
    const { app, database } = stage;
    await cacheAndExpire(stage, [HOT]);
    let waited = 0;
    const outcome = await observe(stage, async () => {
      const release = database.hold();
      const reading = app.read(repeated(HOT));
      await Promise.race([reading, sleep(SLOW_QUERY_MS)]);
      const releasedAt = now();
      release();
      const answers = await reading;
      waited = answers.filter(({ answeredAt }) => answeredAt > releasedAt).length;
      // A refresh in the background counts as a query too.
      await Promise.all(app.processes.map(({ call }) => call("idle")));
      return answers;
    });
    return { ...outcome, waited };
  },
  checks: (outcome) => [...oneQuery(outcome), ["nobody waits for it", outcome.waited === 0]],
};
