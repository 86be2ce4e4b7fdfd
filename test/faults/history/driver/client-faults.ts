// Faults that strike one client, or the network between it and Redis.
import type { TcpProxy } from "../../../../tools/servers";
import type { Fault } from "../history";
import { linger, type Injector, type Scene } from "./scene";

export const clientFaults = {
  async "kill client"(scene, fault) {
    const { clients, random } = scene;
    const victim = random.pick(clients.all.slice(1));
    fault.process = victim.process;
    // Beside a failover, this leaves it time to make changes that are then lost.
    await linger(scene, 0, 600);
    await clients.replace(victim);
  },

  async "pause client"(scene, fault) {
    const { child } = victimOf(scene, fault);
    child.kill("SIGSTOP");
    await lingerPastLeases(scene);
    child.kill("SIGCONT");
  },

  "delay traffic": onNetwork(async (proxy, scene) => {
    proxy.delay(scene.random.between(5, 250), directionOf(scene));
    await linger(scene, 300, 900);
    proxy.release();
  }),

  /** Commands land, or replies arrive, after their callers have given up. */
  "hold traffic": onNetwork(async (proxy, scene) => {
    proxy.hold(directionOf(scene));
    await linger(scene, 300, 1200);
    proxy.release();
  }),

  "drop traffic": onNetwork(async (proxy, scene) => {
    proxy.drop(directionOf(scene));
    await lingerPastLeases(scene);
    // TCP never resumes after a gap in the stream.
    proxy.cut();
    proxy.release();
  }),

  /** Only the connection for messages goes silent, so memory must stop serving by itself. */
  "drop messages": onNetwork(async (proxy, scene) => {
    const links = proxy.links.filter((link) => /subscribe/i.test(link.seen("requests")));
    for (const link of links) link.drop("replies");
    await linger(scene, 500, scene.patient ? 2500 : 1000);
    for (const link of links) link.cut();
  }),

  "cut connections": onNetwork(async (proxy, scene) => {
    if (scene.random.chance(0.5)) proxy.refuse();
    proxy.cut();
    await linger(scene, 50, 600);
    proxy.accept();
  }),
} satisfies Record<string, Injector>;

function victimOf({ clients, random }: Scene, fault: Fault) {
  const victim = random.pick(clients.all);
  fault.process = victim.process;
  return victim;
}

/** The way to each server suffers in its own manner and for its own time. */
function onNetwork(harm: (proxy: TcpProxy, scene: Scene) => Promise<void>): Injector {
  return (scene, fault) => Promise.all(victimOf(scene, fault).proxies.map((proxy) => harm(proxy, scene)));
}

function directionOf({ random }: Scene) {
  return random.pick(["requests", "replies", undefined] as const);
}

function lingerPastLeases(scene: Scene) {
  return scene.patient && scene.random.chance(0.15) ? linger(scene, 4200, 5500) : linger(scene, 300, 1400);
}
