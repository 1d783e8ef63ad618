import assert from "node:assert/strict";
import { parseAssert } from "../../core/hurl/checks.ts";
import { withAsserts } from "../../core/hurl/edit.ts";
import { parseHurl } from "../../core/hurl/parse.ts";
import { printHurl } from "../../core/hurl/print.ts";

const GATES = ["status < 500\n", 'header "X-Request-Id" exists\n'];

/** Hurl's own reading of the text. */
export function hurlfmtEntries(text, folder) {
  Deno.writeTextFileSync(`${folder}/probe.hurl`, text);
  const args = ["--no-color", "--out", "json", `${folder}/probe.hurl`];
  const { success, stdout, stderr } = new Deno.Command("hurlfmt", {
    args,
    clearEnv: true,
    env: { PATH: Deno.env.get("PATH") },
  }).outputSync();
  if (!success) throw new Error(`hurlfmt: ${new TextDecoder().decode(stderr)}`);
  // hurlfmt leaves some control characters unescaped in its strings.
  return JSON.parse(new TextDecoder().decode(stdout).trim().replace(/\p{Cc}/gu, " ")).entries;
}

/** Throws unless the source prints back exactly, and Hurl reads its injected copy as the original plus the gates. */
export function checkInjection(source, folder) {
  const file = parseHurl(source);
  assert.equal(printHurl(file), source, "it does not print back byte for byte");
  const gates = GATES.map(parseAssert);
  const injected = printHurl({ ...file, entries: file.entries.map((entry) => withAsserts(entry, gates)) });
  const gateAsserts =
    hurlfmtEntries(`GET http://example.com\nHTTP *\n[Asserts]\n${GATES.join("")}`, folder)[0].response.asserts;
  const expected = hurlfmtEntries(source, folder).map(({ request, response }) => ({
    request,
    response: { ...response, asserts: [...response?.asserts ?? [], ...gateAsserts] },
  }));
  assert.deepEqual(hurlfmtEntries(injected, folder), expected);
  return expected.length;
}
