// Usage: ./dev specs FOLDER [--prism]. Generates tests from each OpenAPI spec in the folder, twice. With --prism it
// sends the positive ones to a Prism mock of that spec on loopback, and to nothing else.
import { cpSync, existsSync } from "node:fs";
import { resolve } from "node:path";
import { uniqueValue } from "../../core/suite/unique.ts";
import { deadUrl } from "../support/api.ts";
import { installed } from "../support/npm.ts";
import { project, until } from "../support/project.ts";

const LEAST_ACCEPTED = 0.95;
const [named, flag] = Deno.args;
const folder = resolve(Deno.env.get("INIT_CWD") ?? "", named ?? "");
const specs = [...Deno.readDirSync(folder)].map(({ name, isDirectory }) => isDirectory ? `${name}/openapi.yaml` : name)
  .filter((path) => /\.(?:json|ya?ml)$/.test(path) && existsSync(`${folder}/${path}`)).sort();
if (specs.length === 0) throw new Error("Usage: ./dev specs FOLDER [--prism]");

const total = { sent: 0, accepted: 0 };
for (const spec of specs) {
  using app = project({ "qanstitution.yaml": JSON.stringify({ project: "corpus", sources: { spec } }) });
  const [top] = spec.split("/");
  cpSync(`${folder}/${top}`, `${app.root}/${top}`, { recursive: true });
  const [built, checked] = [
    await app.entroping("architect build --new"),
    await app.entroping("architect build --check"),
  ];
  const isValid = built.code === 0 && checked.code === 0;
  console.log(`${spec.padEnd(32)}${isValid ? /^.* exercised · .*/m.exec(built.out)[0] : built.err + checked.out}`);
  if (!isValid) Deno.exitCode = 1;
  else if (flag === "--prism") await sendToPrism(app, spec);
}
if (flag === "--prism") console.log(`Prism accepted ${total.accepted} of ${total.sent} requests in all`);
if (total.accepted < total.sent * LEAST_ACCEPTED) Deno.exitCode = 1;

async function sendToPrism(app, spec) {
  const url = deadUrl();
  const prism = new Deno.Command(`${installed("@stoplight/prism-cli@5")}/.bin/prism`, {
    args: ["mock", "--errors", "--host", "127.0.0.1", "--port", new URL(url).port, spec],
    cwd: app.root,
    stdout: "null",
  }).spawn();
  try {
    await until(() => fetch(url).then((response) => response.bytes(), () => false));
    const tests = app.files().list("tests/generated").map(({ name }) => `tests/generated/${name}`)
      .filter((path) => path.endsWith(".hurl"));
    const text = tests.map(app.read).join("");
    // A mock's canned answer may lack a field that a test captures; a UUID then stands in for it.
    const variables = [...new Set(text.match(/(?<=\{\{)\w+(?=\}\})/g))].filter((name) => name !== "newUuid")
      .map((name) => `${name}=${name === "base_url" ? url : uniqueValue(name)?.text ?? crypto.randomUUID()}\n`);
    app.write({ variables: variables.join("") });
    const { out } = await app.exec([
      "hurl",
      "--json",
      "--continue-on-error",
      "--variables-file",
      "variables",
      ...tests,
    ]);
    const calls = out.trim().split("\n").map((line) => JSON.parse(line))
      .flatMap(({ filename, entries }) => entries.map(({ calls: [call] }) => ({ filename, ...call })));
    // With --errors, Prism answers 500 when its own canned response breaks the spec, having accepted the request.
    const refused = calls.filter(({ response }) => !response || (response.status >= 400 && response.status < 500));
    for (const { filename, request, response } of refused) {
      const why = response?.headers.find(({ name }) => name === "sl-violations")?.value.slice(0, 200) ?? "";
      console.log(`  ${filename}: ${request?.method} ${request?.url} → ${response?.status} ${why}`);
    }
    console.log(`  Prism accepted ${calls.length - refused.length} of ${calls.length} requests`);
    total.sent += calls.length;
    total.accepted += calls.length - refused.length;
  } finally {
    prism.kill();
    await prism.status;
  }
}
