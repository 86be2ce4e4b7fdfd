import { startRedis } from "../../tools/servers";

void startRedis().then((server) => {
  server.freeze();
  process.send?.({ port: server.port, dir: server.dir });
});
