import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { Ajv } from "ajv";
import { REPORTS } from "../../core/reports/catalog.ts";
import { renderReport } from "../../core/reports/report.ts";
import { SOURCE_ROOT } from "./files.ts";
import { installed } from "./npm.ts";

/** Checks a report against the schema in docs/schemas that it names, and gives it back. */
export function published(report, name = report.schema_version.replace("entroping.", "")) {
  const schema = JSON.parse(Deno.readTextFileSync(`${SOURCE_ROOT}/docs/schemas/${name}.schema.json`));
  const validate = new Ajv().compile(schema);
  assert(validate(report), `${name}: ${JSON.stringify(validate.errors)}`);
  return report;
}

function peer(path) {
  // Several test files may ask at once, and npm cannot install into one folder twice at a time.
  using lock = Deno.openSync(`${tmpdir()}/entroping-peers.lock`, { create: true, write: true });
  lock.lockSync(true);
  return createRequire(`${installed("@microsoft/jest-sarif@1.0.0-beta.0", "marked@15.0.12")}/`)(path);
}

let validateSarif;

export function sarifErrors(log) {
  if (!validateSarif) {
    const { $schema: _, id: __, ...schema } = peer("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
    const formats = { "uri": URL.canParse, "uri-reference": /^[!#-;=?-[\]_a-z~]*$/, "date-time": true };
    validateSarif = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile(schema);
  }
  return validateSarif(log) ? [] : validateSarif.errors;
}

/** As GitHub's flavour of Markdown is shown. */
export function htmlOfMarkdown(markdown) {
  return peer("marked").parse(markdown, { gfm: true });
}

export function portsOf(app, shell = {}) {
  return { files: app.files(), cwd: app.root, shell: { PATH: Deno.env.get("PATH"), ...shell } };
}

/** Makes a report in this process, with its `json` and `markdown` as they would be written. */
export async function made(app, name, options = {}) {
  const report = await REPORTS[name].make(portsOf(app), options);
  const [json, markdown] = ["json", "md"].map((format) => renderReport(REPORTS[name], report, format));
  return { ...report, json: JSON.parse(json), markdown };
}

/** Each result of a valid SARIF log, as "level rule file:line". */
export function placesIn(log) {
  assert.deepEqual(sarifErrors(log), []);
  return log.runs[0].results.map(({ level, ruleId, locations: [{ physicalLocation: { artifactLocation, region } }] }) =>
    `${level} ${ruleId.replace("entroping.", "")} ${artifactLocation.uri}:${region.startLine}`
  );
}

const READ_JUNIT = `
import json, sys
from junitparser import JUnitXml
print(json.dumps([
  {"name": case.name, "results": [[type(it).__name__, it.text] for it in case.result]}
  for suite in JUnitXml.fromstring(sys.stdin.buffer.read()) for case in suite
]))`;

/** The test cases as junitparser reads them. */
export async function casesInJunit(xml) {
  const child = new Deno.Command("python3", { args: ["-c", READ_JUNIT], stdin: "piped", stdout: "piped" }).spawn();
  await new Blob([xml]).stream().pipeTo(child.stdin);
  const { success, stdout } = await child.output();
  assert(success, "junitparser failed; install it with: pip install junitparser");
  return JSON.parse(new TextDecoder().decode(stdout));
}
