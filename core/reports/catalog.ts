import { agentBundle } from "../architect/agent_bundle.ts";
import { artifactManifest } from "./artifacts.ts";
import { audit } from "./audit.ts";
import { badges } from "./badges.ts";
import { bug } from "./bug.ts";
import { delta } from "./delta.ts";
import { evidence } from "./evidence.ts";
import { failureBundle } from "./failure_bundle.ts";
import { sarif } from "./findings/sarif.ts";
import { reviewSummary } from "./findings/summary.ts";
import { gateCoverage } from "./gate_coverage.ts";
import { gateInjection } from "./gate_injection.ts";
import { effectivePolicy } from "./policy.ts";
import { policyDiff } from "./policy_diff.ts";
import type { ReportKind } from "./report.ts";
import { traceability } from "./traceability.ts";
import { captureSummary, redaction } from "./traffic.ts";

/** The reports that need no arguments, by the name of their command. */
export const READY_REPORTS = {
  "review-summary": reviewSummary,
  "bug": bug,
  "failure-bundle": failureBundle,
  "policy": effectivePolicy,
  "gate-coverage": gateCoverage,
  "traceability": traceability,
  "audit": audit,
  "evidence": evidence,
  "agent-bundle": agentBundle,
  "badges": badges,
  "sarif": sarif,
  "artifact-manifest": artifactManifest,
  "capture-summary": captureSummary,
  "redaction": redaction,
} satisfies Record<string, ReportKind>;

export const REPORTS = { ...READY_REPORTS, "delta": delta, "policy-diff": policyDiff, "gate-injection": gateInjection };
