// Sends each protected GET without credentials.
import { STATE_FOLDER } from "../../project/layout.ts";
import type { TestResult } from "../../run/result.ts";
import { AUTH } from "../properties.ts";
import type { Row } from "../rows.ts";
import { detailOf, finding, stamped } from "../sightings.ts";
import type { Survey } from "../survey.ts";
import { type Experimenter, runTrial } from "./trial.ts";

export const probeAuth: Experimenter = async function* (survey, targets, ports, signal) {
  const rows = new Map(targets.map(([{ row }], at) => [`${STATE_FOLDER}/probe_${at}.hurl`, row]));
  const drafts = new Map([...rows].map(([path, row]) => [path, probeOf(survey, row)]));
  for (const result of await runTrial(survey, { tests: [...rows.keys()], drafts, gates: [] }, ports, signal)) {
    const row = rows.get(result.path);
    if (!row) continue;
    const requests = [finding(survey, row, AUTH, verdictOn(result))];
    yield stamped(survey, { key: `auth ${row.id}`, source: "auth", requests });
  }
};

/** It asks for an object that a test has read, if there is one: for another, a 404 may come before the refusal. */
function probeOf({ rows, ledger }: Survey, row: Row): string {
  const seen = ledger.sightings.values().flatMap(({ source, requests }) => source === "run" ? requests : [])
    .find(({ method, path, passed }) => passed.length > 0 && rows.find(method, path) === row)?.path;

  const path = seen ?? rows.prefix + row.path.replace(/[?#].*/, "").replace(/\{[^{}]*\}/g, "1");
  const escaped = path.toWellFormed().replace(/[^\w/%.~:@,=+-]/gu, (it) => encodeURIComponent(it));
  return `GET ${rows.base?.origin}/${escaped.replace(/^\//, "")}\n[Options]\nlocation: false\n`;
}

function verdictOn({ requests: [request], failures: [failure] }: TestResult): Parameters<typeof finding>[3] {
  const status = request?.status;
  if (status === undefined) return { result: "unjudged", detail: failure ? detailOf(failure) : "it got no answer" };
  const detail = `without credentials it answered ${status}`;
  if (status === 401 || status === 403) return { result: "pass", detail };
  return status < 300
    ? { result: "fail", detail }
    : { result: "unjudged", detail: `${detail}, which is no clear refusal` };
}
