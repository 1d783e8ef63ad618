// Where things live in a project, relative to its root.

export const POLICY_FILE = "qanstitution.yaml";
export const LOCK_FILE = "qanstitution.lock";
export const TESTS_FOLDER = "tests";
export const ENVS_FOLDER = "envs";
export const SUITES_FOLDER = "suites";
export const REPORTS_FOLDER = "reports";
export const STATE_FOLDER = ".entroping";

export const GENERATED_FOLDER = `${TESTS_FOLDER}/generated`;
export const ENV_EXAMPLE = `${ENVS_FOLDER}/generated.env.example`;
export const IMPORT_CACHE = `${STATE_FOLDER}/imports`;
export const LATEST_RUN = `${STATE_FOLDER}/latest-run.json`;
export const EVENT_LOG = `${STATE_FOLDER}/latest-run-events.jsonl`;
export const RUN_PRESENCE = `${STATE_FOLDER}/running`;
export const HISTORY = `${STATE_FOLDER}/history.json`;
export const EVIDENCE_FOLDER = `${STATE_FOLDER}/evidence`;
export const STRENGTH_STORE = `${STATE_FOLDER}/strength.json`;
export const TRAFFIC_STORE = `${STATE_FOLDER}/state.db`;
export const CA_CERTIFICATE = `${STATE_FOLDER}/ca/certificate.pem`;
export const CA_KEY = `${STATE_FOLDER}/ca/key.pem`;
/** The certificate with the public authorities after it, for clients that take only one file. */
export const CA_BUNDLE = `${STATE_FOLDER}/ca/bundle.pem`;
export const MOCKS_FOLDER = "mocks";
export const TIMINGS = `${STATE_FOLDER}/timings.json`;
export const POLICY_SCHEMA = `${STATE_FOLDER}/qanstitution.schema.json`;
export const APPROVALS_FOLDER = `${REPORTS_FOLDER}/approvals`;
export const DRIFT_BASELINE = `${STATE_FOLDER}/drift-baseline.json`;
export const DEPENDENCY_BASELINE = `${STATE_FOLDER}/dependency-baseline.json`;
export const DRIFT_REPORT = `${REPORTS_FOLDER}/drift.json`;
export const DRIFT_CANDIDATE = `${REPORTS_FOLDER}/drift-baseline.candidate.json`;
export const DEPENDENCY_CANDIDATE = `${REPORTS_FOLDER}/dependency-baseline.candidate.json`;
export const AGENTS_FOLDER = "agents";
export const AGENT_RUNS_FOLDER = `${STATE_FOLDER}/agent-runs`;
export const ARCHITECT_FOLDER = `${TESTS_FOLDER}/architect`;
export const PACKS_FOLDER = "policy-packs";
export const FIXTURES_FOLDER = "policy-fixtures";
export const STORIES_FOLDER = "docs/stories";
export const RUN_PLAN = `${REPORTS_FOLDER}/run-plan.json`;

export const DEFAULT_ENVIRONMENT = "default";
export const MOST_SHARDS = 1000;
export const EXPLORATION_BUDGET = { checkpoints: 4, requests: 60 };

export const ROLES = ["builder", "breaker", "auditor"] as const;
export type Role = typeof ROLES[number];

/** The cheapest first. */
export const EXPERIMENTS = ["contract", "auth", "faults"] as const;
export const MOST_EXPERIMENT_SECONDS = 86_400;
export type Experiment = typeof EXPERIMENTS[number];

export const REPORT_FORMATS = ["json", "junit", "html", "drift"] as const;
export type ReportFormat = typeof REPORT_FORMATS[number];
export const REPORT_FILES: Record<ReportFormat, string> = {
  json: `${REPORTS_FOLDER}/run-latest.json`,
  junit: `${REPORTS_FOLDER}/junit.xml`,
  html: `${REPORTS_FOLDER}/run-latest.html`,
  drift: DRIFT_REPORT,
};

/** These folders hold what must not be committed, so whatever writes into one first gives it this .gitignore. */
export const PRIVATE_FOLDERS = new Map([
  [STATE_FOLDER, "*\n!.gitignore\n!*-baseline.json\n!*.schema.json\n"],
  [ENVS_FOLDER, "*\n!.gitignore\n!*.example\n"],
]);

/** Where a file is written before it replaces `path`. */
export function stagingPath(path: string, processId: number): string {
  return `${path}.${processId}.tmp`;
}

/** Where Debian, Red Hat and macOS keep them. */
export const SYSTEM_AUTHORITIES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/cert.pem",
];
