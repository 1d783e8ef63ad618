import { code, paragraph, table, toned } from "../document/blocks.ts";
import { grouped } from "../document/wording.ts";
import { checksumOf } from "../platform/checksum.ts";
import { requireProject } from "../policy/load.ts";
import { DRIFT_REPORT, REPORT_FILES, REPORTS_FOLDER, RUN_PLAN } from "../project/layout.ts";
import type { ReportKind } from "./report.ts";
import type { Artifact, ArtifactManifest } from "./schemas/review.ts";
import { REPORT_SIZE_LIMIT } from "./stored_run.ts";

const VERSION = "entroping.report-artifact-manifest.v1";
const EXPECTED = Object.entries({
  run_json: REPORT_FILES.json,
  run_plan: RUN_PLAN,
  junit: REPORT_FILES.junit,
  run_html: REPORT_FILES.html,
  drift_json: DRIFT_REPORT,
  agent_bundle: `${REPORTS_FOLDER}/agent-bundle.json`,
  sarif: `${REPORTS_FOLDER}/entroping.sarif`,
  review_summary: `${REPORTS_FOLDER}/review-summary.md`,
});

export const artifactManifest: ReportKind = {
  title: "Artifact manifest",
  file: "artifact-manifest",
  formats: ["json"],
  mark: VERSION,
  make({ files }) {
    requireProject(files);
    const artifacts: Artifact[] = [];
    const missing: ArtifactManifest["missing_artifacts"] = [];
    for (const [kind, path] of EXPECTED) {
      const bytes = files.bytesIfPresent(path, REPORT_SIZE_LIMIT);
      if (bytes) artifacts.push(artifactOf(kind, path, bytes));
      else missing.push({ kind, path });
    }
    const model: ArtifactManifest = {
      schema_version: VERSION,
      summary: { total_expected: EXPECTED.length, total_present: artifacts.length, total_missing: missing.length },
      artifacts,
      missing_artifacts: missing,
    };
    return {
      model,
      result: `${artifacts.length} of ${EXPECTED.length} artifacts are present`,
      blocks: () => [
        ...artifactTable(artifacts),
        ...missing.map(({ path }) => paragraph(toned("muted", `${path} is missing`))),
      ],
    };
  },
};

export function artifactOf(kind: string, path: string, bytes: Uint8Array): Artifact {
  // Within a JSON string these quotes would be escaped, so only a real key matches.
  const key = path.endsWith(".json") ? "schema_version" : path.endsWith(".sarif") ? "version" : undefined;
  const version = key && new RegExp(`"${key}": ?"([\\w.-]+)"`).exec(new TextDecoder().decode(bytes))?.[1];
  return { kind, path, schema_version: version ?? null, size_bytes: bytes.length, sha256: checksumOf(bytes, "whole") };
}

export function artifactTable(artifacts: Artifact[]) {
  return table(
    ["file", "bytes", "SHA-256"],
    artifacts.map(({ path, size_bytes, sha256 }) => [code(path), grouped(size_bytes), toned("muted", sha256)]),
  );
}
