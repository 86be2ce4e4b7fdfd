import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "./reaper";

export interface Certificate {
  /** Self-signed, so it is also the authority that clients must trust. */
  readonly certFile: string;
  readonly keyFile: string;
  readonly pem: string;
}

let made: Certificate | undefined;

/** One certificate for 127.0.0.1 and localhost, shared by every TLS server that this process starts. */
export function loopbackCertificate(): Certificate {
  if (made) return made;
  const { path } = tempDir("tls");
  const certFile = join(path, "cert.pem");
  const keyFile = join(path, "key.pem");
  const request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost".split(" ");
  const names = ["-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"];
  execFileSync("openssl", [...request, ...names, "-keyout", keyFile, "-out", certFile], { stdio: "pipe" });
  made = { certFile, keyFile, pem: readFileSync(certFile, "utf8") };
  return made;
}
