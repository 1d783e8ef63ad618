import "reflect-metadata";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import * as x509 from "@peculiar/x509";
import { ProblemError } from "../../core/problems/problem.ts";
import { CA_CERTIFICATE } from "../../core/project/layout.ts";
import type { Authority } from "../../core/traffic/proxy.ts";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 86_400_000;

const newKeys = () => crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
const pemOf = async (key: CryptoKey) =>
  x509.PemConverter.encode(await crypto.subtle.exportKey("pkcs8", key), "PRIVATE KEY");

function validFor(days: number) {
  return {
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + days * DAY_MS),
    signingAlgorithm: ALGORITHM,
  };
}

export async function createAuthority(project: string): Promise<Authority> {
  const keys = await newKeys();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    ...validFor(3650),
    keys,
    name: [{ CN: [`Entroping capture for ${project.replace(/[^\w .-]/g, "_").slice(0, 40)}`] }],
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return { certificate: `${certificate.toString("pem")}\n`, key: `${await pemOf(keys.privateKey)}\n` };
}

/** Gives each host a certificate with the extensions that strict clients, such as Python 3.13, demand. */
export async function issuerFor(authority: Authority): Promise<(host: string) => Promise<SecureContext>> {
  let issuer: x509.X509Certificate, signingKey: CryptoKey;
  try {
    issuer = new x509.X509Certificate(authority.certificate);
    signingKey = await crypto.subtle.importKey(
      "pkcs8",
      x509.PemConverter.decodeFirst(authority.key),
      ALGORITHM,
      false,
      ["sign"],
    );
  } catch {
    throw new ProblemError({
      file: CA_CERTIFICATE,
      message: "this certificate or its key is damaged",
      hint: "Delete it, and a new one is made.",
    });
  }
  const keys = await newKeys();
  const key = await pemOf(keys.privateKey);
  const issue = async (host: string) => {
    const certificate = await x509.X509CertificateGenerator.create({
      ...validFor(90),
      subject: [{ CN: [host.slice(0, 64)] }],
      issuer: issuer.subjectName,
      publicKey: keys.publicKey,
      signingKey,
      extensions: [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? "ip" : "dns", value: host }]),
        await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
      ],
    });
    return createSecureContext({ cert: certificate.toString("pem"), key });
  };
  const contexts = new Map<string, Promise<SecureContext>>();
  return (host) => contexts.get(host) ?? contexts.set(host, issue(host)).get(host) as Promise<SecureContext>;
}
