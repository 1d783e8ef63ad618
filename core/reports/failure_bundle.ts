import { posix } from "node:path";
import { counted } from "../document/wording.ts";
import { policyOf } from "../policy/load.ts";
import { REPORT_FILES, REPORTS_FOLDER } from "../project/layout.ts";
import { testName } from "../run/result.ts";
import type { Redactor } from "../secrets/redactor.ts";
import { MASK } from "../secrets/value_set.ts";
import { loadTest } from "../suite/test_file.ts";
import { artifactOf, artifactTable } from "./artifacts.ts";
import { bug, bugReport, failedTests } from "./bug.ts";
import { writtenPath } from "./gate_matches.ts";
import { renderJson } from "./json.ts";
import { isOfRun, requireRun } from "./latest_run.ts";
import { effectivePolicy } from "./policy.ts";
import { redactorOf } from "./policy_document.ts";
import { renderReport, type ReportKind } from "./report.ts";
import type { FailureBundle } from "./schemas/review.ts";
import { REPORT_SIZE_LIMIT } from "./stored_run.ts";

const VERSION = "entroping.failure-bundle.v1";
/** Copied when they exist: a run's only if it is of the bundled run, and a policy's only if that has not changed. */
const COMPANIONS = [
  { kind: "junit", path: REPORT_FILES.junit, ofRun: true },
  { kind: "run_html", path: REPORT_FILES.html, ofRun: true },
  { kind: "effective_policy", path: `${REPORTS_FOLDER}/effective-policy.json`, ofPolicy: "json" as const },
  { kind: "effective_policy", path: `${REPORTS_FOLDER}/effective-policy.md`, ofPolicy: "md" as const },
  { kind: "redaction_review", path: `${REPORTS_FOLDER}/redaction-review.md` },
  { kind: "redaction_review", path: `${REPORTS_FOLDER}/redaction-review.html` },
];

export const failureBundle: ReportKind = {
  title: "Failure bundle",
  file: "failure-bundle",
  formats: ["folder"],
  mark: VERSION,
  async make(ports) {
    const { files } = ports;
    const latest = requireRun(files);
    const { run } = latest;
    const failed = failedTests(latest);
    const redactor = redactorOf(await policyOf(ports));
    const failed_tests = failed.map((test) => {
      const { path, status, rule_ids } = test;
      const { metadata, parsed } = loadTest(files, path);
      return {
        path,
        name: testName(test),
        status,
        rule_ids,
        tags: test.tags.length > 0 ? test.tags : metadata.tags,
        metadata: Object.fromEntries([...metadata.values].map(([key, value]) => [key, masked(redactor, key, value)])),
        exchanges: parsed?.entries.map(({ request: { start: { method, url } } }) => {
          return { method, path: redactor.redact(writtenPath(url)) };
        }) ?? [],
      };
    });
    const made = (kind: string, name: string, text: string, source_path: string | null = null) => {
      return { kind, name, source_path, bytes: new TextEncoder().encode(text) };
    };
    const policy = await effectivePolicy.make(ports, {});
    const members = [
      made("run_json", "run-latest.json", latest.source, latest.file),
      made("bug_report", "bug.md", renderReport(bug, bugReport(latest, failed), "md")),
      made("hurl_metadata", "hurl-metadata.json", renderJson({ tests: failed_tests })),
      ...COMPANIONS.map(({ kind, path, ofRun, ofPolicy }) => {
        const bytes = files.bytesIfPresent(path, REPORT_SIZE_LIMIT);
        const text = new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
        const isStale = ofPolicy
          ? text !== renderReport(effectivePolicy, policy, ofPolicy)
          : ofRun && !isOfRun(text, run);
        return { kind, name: posix.basename(path), source_path: path, bytes: isStale ? undefined : bytes };
      }),
    ];
    const passed = run.tests.filter(({ status }) => status === "passed").length;
    const model: FailureBundle = {
      schema_version: VERSION,
      project: run.project,
      environment: run.environment,
      generated_at: run.generated_at,
      summary: { total: run.tests.length, passed, failed: failed.length, exit_code: 1 },
      failed_tests,
      artifacts: members.flatMap(({ kind, name, source_path, bytes }) =>
        bytes ? { ...artifactOf(kind, name, bytes), source_path } : []
      ),
    };
    const contents = `${counted(failed.length, "failed test")}, in ${counted(model.artifacts.length + 1, "file")}`;
    return {
      model,
      result: latest.outdated ? `${contents}; ${latest.outdated}` : contents,
      parts: [
        ["manifest.json", renderJson(model)],
        ...members.map(({ name, bytes }): [string, Uint8Array?] => [name, bytes]),
      ],
      blocks: () => artifactTable(model.artifacts),
    };
  },
};

/** Metadata such as `auth_requires` and `session` holds names, not what they name. */
function masked(redactor: Redactor, key: string, value: string): string {
  return redactor.isSecretName(key) && !/^(?:auth_(?:flow|requires|produces)|session)$/.test(key)
    ? MASK
    : redactor.redact(value);
}
