// The use case: what the runs have proved of each operation, and what to do next.
import { loadSpec } from "../openapi/project_spec.ts";
import { policyOf } from "../policy/load.ts";
import { POLICY_FILE } from "../project/layout.ts";
import { latestRun } from "../reports/latest_run.ts";
import type { Report, ReportPorts } from "../reports/report.ts";
import { environmentPath, loadVariables } from "../suite/environment.ts";
import type { RunRequest } from "../suite/selection.ts";
import { changedRows } from "./changed.ts";
import { countLine, evidenceDocument } from "./document.ts";
import type { Sighting } from "./ledger.ts";
import { mapOf } from "./map.ts";
import type { Outlook } from "./next.ts";
import { changesIn } from "./saved.ts";
import type { EvidenceMap } from "./schema.ts";
import { sightingOf } from "./sightings.ts";
import { Survey } from "./survey.ts";

export interface EvidenceRequest extends Pick<RunRequest, "env" | "variables"> {
  baseRef?: string;
}

/** Sends nothing and writes nothing. */
export async function evidenceMap(request: EvidenceRequest, ports: ReportPorts): Promise<EvidenceMap> {
  const { survey, outlook } = await openSurvey(request, ports);
  const map = mapOf(survey, outlook);
  const known = survey.notes.length;
  const changes = survey.noting(() => changesIn(survey.files, map));
  return { ...map, changes, notes: [...map.notes, ...survey.notes.slice(known)] };
}

export function evidenceReport(model: EvidenceMap): Report {
  return { model, result: countLine(model), blocks: () => evidenceDocument(model) };
}

export async function openSurvey(
  request: EvidenceRequest,
  ports: ReportPorts,
): Promise<{ survey: Survey; outlook: Outlook }> {
  const { files, shell, cwd } = ports;
  const { env: environment, variables: overrides = [], baseRef = shell.ENTROPING_BASE_REF || undefined } = request;
  const policy = await policyOf(ports);
  const variables = loadVariables(files, {
    defaults: policy.document.settings.env_defaults,
    environment,
    shell,
    overrides,
  });
  const spec = policy.document.sources?.spec ? loadSpec(files, policy) : undefined;
  const survey = new Survey(files, policy, request, variables, spec);
  if (!spec) {
    survey.notes.push({
      message: "there is no spec, so this shows only the latest run, and the routes that tests and traffic call",
      hint: `Name one in ${POLICY_FILE}: sources: { spec: openapi.yaml }`,
    });
    const experiments = survey.ledger.sightings.filter(({ source }) => source !== "run");
    survey.ledger.sightings = [...experiments, ...survey.noting(() => latestSightings(survey)) ?? []];
  }
  const changed = baseRef === undefined ? new Set<never>() : changedRows(survey, baseRef, shell);
  return { survey, outlook: { cwd, baseRef, changed } };
}

/** Without a spec a run keeps no ledger, and so no hashes: the times at which files were saved must do. */
function latestSightings(survey: Survey): Sighting[] {
  const { files, policy, environment, stamps, sources } = survey;
  const run = latestRun(files)?.run;
  if (run?.environment !== environment) return [];
  const start = new Date(Date.parse(run.generated_at) - run.summary.duration_ms);
  const isSaved = (paths: string[]) => paths.some((path) => files.wasSavedSince(path, start));
  const shared = isSaved([POLICY_FILE, ...policy.imports])
    ? { policy: "" }
    : isSaved([environmentPath(environment)]) && { variables: "" };
  return run.tests.filter(({ path }) => sources.has(path)).map((result) => {
    const sighting = sightingOf(survey, result, start.toISOString());
    const wentElsewhere = sighting.requests.length === 0 && result.requests.some(({ status }) => status);
    const own = isSaved([result.path]) ? { test: "" } : isSaved(stamps.inputsOf(result.path)) && { inputs: "" };
    return { ...sighting, stamp: { ...sighting.stamp, ...shared, ...own, ...wentElsewhere && { variables: "" } } };
  });
}
