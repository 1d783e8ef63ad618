import assert from "node:assert/strict";

/** Writes ca.pem, and for each name a certificate NAME.pem for 127.0.0.1 with its NAME.key, into the folder. */
export function writeCertificates(folder, ...names) {
  const create = (name, ...more) => {
    const args = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"];
    args.push("-subj", `/CN=${name}`, "-keyout", `${name}.key`, "-out", `${name}.pem`, ...more);
    const { success, stderr } = new Deno.Command("openssl", { args, cwd: folder }).outputSync();
    assert(success, new TextDecoder().decode(stderr));
  };
  create("ca");
  for (const name of names) {
    create(
      name,
      "-CA",
      "ca.pem",
      "-CAkey",
      "ca.key",
      "-addext",
      "subjectAltName=IP:127.0.0.1",
      "-addext",
      "basicConstraints=CA:FALSE",
    );
  }
  const read = (file) => Deno.readTextFileSync(`${folder}/${file}`);
  return Object.fromEntries(names.map((name) => [name, { cert: read(`${name}.pem`), key: read(`${name}.key`) }]));
}
