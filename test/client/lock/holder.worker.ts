import { createBreakwater } from "../../../client/index";
import { connectTo } from "../../../tools/servers";

const { address, prefix, ttl, callers } = JSON.parse(process.argv[2]!);
const bw = createBreakwater({ redis: connectTo(address, { lazyConnect: true }), prefix, redisTimeout: 5000 });

for (let caller = 0; caller < callers; caller++) {
  bw.lock("job", { ttl, wait: "1m" }).then(
    ({ fence, signal, release }) => {
      signal.addEventListener("abort", () => {
        void release().then((released) => process.send!({ code: signal.reason.code, released }));
      });
      process.send!(fence);
    },
    () => undefined,
  );
}
process.once("message", () => void bw.close().then(() => process.disconnect()));
