import type { RedisServer } from "../../servers";
import { HOT, observe, repeated, type Scenario } from "../scenario";

const READS = 8000;
const MOST_PERCENT = 40;

async function readsServed(server: RedisServer): Promise<number> {
  return Number(/keyspace_hits:(\d+)/.exec(String(await server.call("INFO", "stats")))?.[1]);
}

export const hotKey: Scenario = {
  id: "hot-key",
  title: "8,000 reads of one key on a cluster of three",
  settings: { copies: 24 },
  onCluster: true,
  chart: { heading: "served by", labels: ["node 1", "node 2", "node 3"], unit: "%" },
  async play(stage) {
    const { app, servers } = stage;
    await app.read(repeated(HOT), "in turn");
    await Promise.all(servers.map((server) => server.call("CONFIG", "RESETSTAT")));
    // In turn, because reads of one key that arrive together would share one command.
    const outcome = await observe(stage, () => app.read(repeated(HOT, READS), "in turn"));
    const served = await Promise.all(servers.map(readsServed));
    const total = served.reduce((sum, reads) => sum + reads, 0);
    return { ...outcome, chart: served.map((reads) => (100 * reads) / total) };
  },
  checks: ({ chart = [] }) => [
    [`no node above ${MOST_PERCENT}%`, chart.length > 0 && chart.every((share) => share <= MOST_PERCENT)],
  ],
};
