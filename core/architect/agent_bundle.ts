// The manifests of all roles in one report, with what a reviewer should look at.
import * as z from "zod/mini";
import { code, paragraph, section, type Span, table, toned } from "../document/blocks.ts";
import { counted, grouped, moment } from "../document/wording.ts";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { policyOf } from "../policy/load.ts";
import { ProblemError } from "../problems/problem.ts";
import { parseJsonFile } from "../project/json_file.ts";
import { AGENT_RUNS_FOLDER, type Role, ROLES } from "../project/layout.ts";
import { HEALTH_MARKS } from "../reports/problem_document.ts";
import type { ReportKind } from "../reports/report.ts";
import { flag, number, rows, text, textOrNull, version } from "../reports/schemas/fields.ts";
import { TOKEN_SHAPES } from "../secrets/shapes.ts";
import { manifestSchema } from "./manifest.ts";

const role = z.enum(ROLES);

export const agentBundleSchema = z.object({
  schema_version: version("agent-review-bundle.v1"),
  scope: text,
  summary: z.object({
    status: z.enum(["pass", "attention", "fail"]),
    roles: number,
    configured_roles: number,
    manifests: number,
    findings: number,
  }),
  roles: rows({
    role,
    configured: flag,
    configured_model: textOrNull,
    configured_persona_source: textOrNull,
    manifests: rows({
      ...z.omit(manifestSchema, {
        schema_version: true,
        persona: true,
        prompt: true,
        validation: true,
        usage: true,
        cost: true,
      }).shape,
      ...manifestSchema.shape.usage.shape,
      manifest_path: text,
      persona_source_path: text,
      persona_sha256: text,
      validation_status: text,
      structured_output_validated: flag,
      hurl_validated: flag,
      estimated_cost_usd: z.nullable(number),
    }),
  }),
  findings: rows({
    kind: text,
    severity: z.enum(["warn", "error"]),
    message: text,
    role: z.nullable(role),
    manifest_path: textOrNull,
    path: textOrNull,
  }),
});

type Bundle = z.output<typeof agentBundleSchema>;
type Finding = Bundle["findings"][number];
type Run = Bundle["roles"][number]["manifests"][number];
type Find = (severity: Finding["severity"], kind: string, message: string, more: Partial<Finding>) => void;

export const agentBundle: ReportKind<{ role?: Role[]; scope?: string }> = {
  title: "Agent review bundle",
  file: "agent-bundle",
  formats: ["md", "json"],
  async make(ports, options) {
    const { files } = ports;
    const { agents } = (await policyOf(ports)).document;
    const scope = options.scope === undefined ? "" : files.relativize(options.scope, ports.cwd);
    const inScope = (path: string) => `${path}/`.startsWith(scope && `${scope}/`);
    const findings: Finding[] = [];
    const find: Find = (severity, kind, message, more) =>
      findings.push({ kind, severity, message, role: null, manifest_path: null, path: null, ...more });

    const all = readRuns(files, find).filter(({ output_paths }) =>
      output_paths.length === 0 || output_paths.some(inScope)
    );
    const usual = ROLES.filter((role) => agents[role] || all.some(({ agent }) => agent === role));
    const roles = [...new Set(options.role ?? (usual.length > 0 ? usual : ROLES))].map((role) => {
      const manifests = all.filter(({ agent }) => agent === role);
      if (!agents[role]) find("warn", "missing_role_config", `the policy has no agent ${role}`, { role });
      if (manifests.length === 0) find("warn", "missing_manifest", `the ${role} has not been run here`, { role });
      for (const run of manifests) judgeRun(run, run === manifests.at(-1), find);
      const { model = null, source = null } = agents[role] ?? {};
      return {
        role,
        configured: Boolean(agents[role]),
        configured_model: model,
        configured_persona_source: source,
        manifests,
      };
    });
    const outputs = roles.flatMap(({ role, manifests }) =>
      manifests.filter(({ mode }) => mode !== "explore").flatMap(({ output_paths }) =>
        output_paths.filter(inScope).map((path) => ({ role, path }))
      )
    );
    for (const [path, uses] of Map.groupBy(outputs, ({ path }) => path)) {
      const writers = [...new Set(uses.map(({ role }) => role))];
      if (writers.length > 1) {
        find("error", "output_path_conflict", `the ${writers.join(" and the ")} both wrote ${path}`, { path });
      }
    }

    const runs = roles.flatMap(({ manifests }) => manifests);
    const fails = findings.some(({ severity }) => severity === "error");
    const model: Bundle = {
      schema_version: "entroping.agent-review-bundle.v1",
      scope: scope || ".",
      summary: {
        status: fails ? "fail" : findings.length > 0 ? "attention" : "pass",
        roles: roles.length,
        configured_roles: roles.filter(({ configured }) => configured).length,
        manifests: runs.length,
        findings: findings.length,
      },
      roles,
      findings,
    };
    const result = `${counted(runs.length, "run")} by ${counted(roles.length, "role")}, ${
      counted(findings.length, "finding")
    }`;
    const blocks = () => [
      paragraph({ text: result, strong: true }),
      ...section("Findings", findings.map(({ severity, message }) => paragraph(HEALTH_MARKS[severity], ` ${message}`))),
      ...section("Runs", table(["when", "role", "mode", "model", "tokens", "USD", "files"], runs.map(cellsOf))),
    ];
    return { model, result, fails, blocks };
  },
};

/** The oldest first. */
function readRuns(files: ProjectFiles, find: Find): Run[] {
  const runs: Run[] = [];
  for (const { name } of files.list(AGENT_RUNS_FOLDER).filter(({ name }) => name.endsWith(".json"))) {
    const manifest_path = `${AGENT_RUNS_FOLDER}/${name}`;
    try {
      const source = files.read(manifest_path, MEGABYTE);
      if (source.search(TOKEN_SHAPES) === -1) runs.push(runOf(source, manifest_path));
      else find("error", "unsafe_manifest", `${manifest_path} holds what looks like a credential`, { manifest_path });
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      find("error", "invalid_manifest", error.message, { manifest_path });
    }
  }
  return runs.sort((a, b) => Date.parse(a.generated_at) - Date.parse(b.generated_at));
}

function runOf(source: string, manifest_path: string): Run {
  const { schema_version: _, prompt: __, persona, validation: { status, ...checks }, usage, cost, ...rest } =
    parseJsonFile(source, manifest_path, manifestSchema, "an agent run manifest", "Delete it.");
  const origin = { manifest_path, persona_source_path: persona.source_path, persona_sha256: persona.sha256 };
  const outcome = { ...checks, validation_status: status, estimated_cost_usd: cost?.estimated_usd ?? null };
  return { ...rest, ...usage, ...origin, ...outcome };
}

/** A failure wrote nothing, so only a role's latest run can leave its work undone. */
function judgeRun(run: Run, isLatest: boolean, find: Find): void {
  const place = { role: run.agent, manifest_path: run.manifest_path };
  if (run.validation_status !== "passed" || !run.structured_output_validated) {
    find(
      isLatest ? "error" : "warn",
      "invalid_provider_output",
      `a run of the ${run.agent} got no usable reply`,
      place,
    );
  } else if (!run.hurl_validated && run.output_paths.length > 0) {
    find("error", "unvalidated_hurl", `the ${run.agent} wrote Hurl that was not validated`, place);
  }
}

function cellsOf(run: Run): Span[] {
  const tokens = run.total_tokens === null ? "" : grouped(run.total_tokens);
  const written = run.validation_status === "passed" ? code(run.output_paths.join(", ")) : toned("bad", "failed");
  return [
    moment(run.generated_at),
    run.agent,
    run.mode,
    run.model,
    tokens,
    String(run.estimated_cost_usd ?? ""),
    written,
  ];
}
