import { agentBundleSchema } from "../../core/architect/agent_bundle.ts";
import { auditorReviewSchema } from "../../core/architect/auditor.ts";
import { explorationSchema } from "../../core/architect/explore/exploration.ts";
import { manifestSchema } from "../../core/architect/manifest.ts";
import { baselineSchema, dependencyBaselineSchema, driftReportSchema } from "../../core/drift/formats.ts";
import { evidenceSchema } from "../../core/evidence/schema.ts";
import { strengthReportSchema } from "../../core/evidence/strength/report.ts";
import { fixtureSchema } from "../../core/policy/fixtures/schema.ts";
import { packSelfTestSchema } from "../../core/policy/packs/self_test.ts";
import { auditSchema } from "../../core/reports/schemas/audit.ts";
import { doctorSchema } from "../../core/reports/schemas/doctor.ts";
import { planSchema } from "../../core/reports/schemas/plan.ts";
import * as policy from "../../core/reports/schemas/policy.ts";
import * as review from "../../core/reports/schemas/review.ts";
import { runSchemas } from "../../core/reports/schemas/run.ts";
import { approvalSchema, captureSummarySchema } from "../../core/reports/schemas/traffic.ts";

/** By what follows "entroping." in a file's `schema_version`. */
export const PUBLISHED_SCHEMAS = {
  "run-report.v1": runSchemas().report,
  "run-plan.v1": planSchema,
  "run-delta-report.v1": review.deltaSchema,
  "doctor.v1": doctorSchema,
  "drift-report.v1": driftReportSchema,
  "drift-baseline.v1": baselineSchema,
  "dependency-baseline.v1": dependencyBaselineSchema,
  "effective-policy-report.v1": policy.effectivePolicySchema,
  "effective-policy-diff.v1": policy.policyDiffSchema,
  "gate-coverage-report.v1": policy.gateCoverageSchema,
  "gate-injection-report.v1": policy.gateInjectionSchema,
  "openapi-audit.v1": auditSchema,
  "evidence-map.v1": evidenceSchema,
  "capture-summary.v1": captureSummarySchema,
  "traffic-artifact-approval.v1": approvalSchema,
  "traceability-report.v1": review.traceabilitySchema,
  "report-artifact-manifest.v1": review.artifactManifestSchema,
  "failure-bundle.v1": review.failureBundleSchema,
  "policy-pack-self-test.v1": packSelfTestSchema,
  "policy-fixture.v1": fixtureSchema,
  "agent-run-manifest.v1": manifestSchema,
  "agent-review-bundle.v1": agentBundleSchema,
  "exploration.v1": explorationSchema,
  "assertion-strength.v1": strengthReportSchema,
  "auditor-review.v1": auditorReviewSchema,
  "badge": review.badgeSchema,
};
