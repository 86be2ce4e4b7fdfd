import { join } from "node:path";
import { expect, test } from "vitest";
import { loopbackCertificate } from "../../../tools/servers";
import { describeTopologies, ownRedis } from "../../support";
import { breakwater } from "./breakwater";

async function expectFailure(args: string[], code: number, cause: string) {
  const result = await breakwater(args);
  expect(result).toMatchObject({ code, stderr: expect.stringContaining(cause) });
  expect(result.stderr.trimEnd().split("\n")).toHaveLength(1);
  expect(result.stdout + result.stderr).not.toContain("hunter2");
  return result;
}

test("a frozen or stopped server is named in one line, and the process ends", async () => {
  const server = await ownRedis({ password: "hunter2" });
  server.freeze();
  await expectFailure(["load", "-u", server.url, "--timeout", "200ms"], 3, "did not answer within 200 ms");
  await server.kill();
  const result = await expectFailure(
    ["check", "--json", "-u", server.url],
    3,
    `${server.port} refused the conn`,
  );
  expect(result.json()).toMatchObject({ ok: false, error: { code: "REDIS_UNAVAILABLE" } });
});

test("a missing password, a wrong one, a missing permission and a missing database are told apart", async () => {
  const server = await ownRedis({ password: "right" });
  await server.call("ACL", "SETUSER", "reader", "on", ">hunter2", "+script|exists");
  const at = `127.0.0.1:${server.port}`;
  await expectFailure(["load", "-u", at], 3, "needs a password");
  await expectFailure(["load", "-u", `redis://:hunter2@${at}`], 3, "refused the user name or password");
  await expectFailure(["load", "-u", `redis://reader:hunter2@${at}`], 3, "script|load");
  await expectFailure(["load", "-u", `${server.url}/99`], 3, "DB index is out of range");
  expect(await breakwater(["check", "-u", `redis://reader:hunter2@${at}`])).toMatchObject({
    code: 1,
    stderr: "",
  });
});

test("a server that quotes the password back does not get it printed", async () => {
  const server = await ownRedis({ args: ["--rename-command", "AUTH", "LOGIN"] });
  await expectFailure(["load", "-u", `redis://:hunter2@127.0.0.1:${server.port}`], 3, "unknown command");
});

test("each mistake with TLS names the option that mends it", async () => {
  const server = await ownRedis({ tls: true, args: ["--tls-auth-clients", "yes"] });
  const { certFile, keyFile } = loopbackCertificate();
  const trusting = ["load", "-u", server.url, "--ca", certFile];
  await expectFailure(["load", "-u", `127.0.0.1:${server.port}`], 3, "use rediss://");
  await expectFailure(["load", "-u", server.url], 3, "--ca");
  await expectFailure(trusting, 3, "--cert and --key");
  await expectFailure(["load", "-u", server.url, "--ca", join(server.dir, "none")], 2, "no such file");
  expect(await breakwater([...trusting, "--cert", certFile, "--key", keyFile])).toMatchObject({ code: 0 });
});

test("a Unix socket is an address too", async () => {
  const server = await ownRedis({ args: ["--unixsocket", "redis.sock"] });
  expect(await breakwater(["load", "-u", join(server.dir, "redis.sock")])).toMatchObject({ code: 0 });
});

describeTopologies("an address of the wrong kind", (redis) => {
  test("is refused with the reason", async () => {
    const at = `${redis.address.nodes[0]!.host}:${redis.address.nodes[0]!.port}`;
    if (redis.topology === "single")
      return void (await expectFailure(["check", "-u", `${at},${at}`], 2, "Several"));
    if (redis.topology === "cluster")
      return void (await expectFailure(["check", "-u", `${at}/1`], 2, "database 0"));
    await expectFailure(["check", "-u", at], 2, "use redis+sentinel://");
    await expectFailure(["check", "-u", `redis+sentinel://${at}/other`], 3, "it knows main");
  });
});

test.for<[string[], string]>([
  [["load"], "--url or REDIS_URL"],
  [["lod"], "Did you mean load?"],
  [["load", "--function"], "Did you mean --functions?"],
  [["load", "--password=hunter2"], "unknown option '--password'"],
  [["load", "-ahunter2"], "unknown option '-a'"],
  [["redis://:hunter2@cache"], "unknown command"],
  [["load", "redis://:hunter2@cache"], "too many arguments"],
  [["load", "-u", "redis://app:hunter2"], "Cannot read the Redis address"],
])("the usage %j exits with 2 and shows no secret", async ([args, cause]) => {
  await expectFailure(args, 2, cause);
});

test("help has examples and addresses, and leaves out the value of REDIS_URL", async () => {
  const { code, stdout } = await breakwater(["load", "--help"], { REDIS_URL: "redis://:hunter2@cache" });
  expect(code).toBe(0);
  expect(stdout).toMatch(/--url.*Examples:.*redis\+sentinel:.*Exit codes:/s);
  expect(stdout).not.toContain("hunter2");
});
