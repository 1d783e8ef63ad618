import type { Check } from "../../core/doctor/check.ts";
import { diagnose } from "../../core/doctor/doctor.ts";
import { type Block, fields, paragraph } from "../../core/document/blocks.ts";
import { counted } from "../../core/document/wording.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { renderJson } from "../../core/reports/json.ts";
import { HEALTH_MARKS, problemBlock } from "../../core/reports/problem_document.ts";
import type { DoctorReport } from "../../core/reports/schemas/doctor.ts";
import { COMMAND_GRANTS, DEFAULT_GRANT, type Grant, WORKER_GRANTS } from "../../workers/grants.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";

const MOST_PROBLEMS = 10;

export async function doctor(
  options: { ci?: boolean; output: string; permissions?: boolean },
  host: Host,
): Promise<number> {
  const output = new Output(Deno.stdout, host.shell, options.ci);
  const show = (model: object, blocks: Block[]) =>
    options.output === "json" ? output.write(renderJson(model)) : output.print(...blocks);
  if (options.permissions) {
    show({ commands: COMMAND_GRANTS, other_commands: DEFAULT_GRANT, workers: WORKER_GRANTS }, permissionsDocument());
    return 0;
  }
  const report = await diagnose({ ...host, files: new ProjectFiles(host.root) }, options.ci ?? false);
  show(report, doctorDocument(report));
  return report.status === "error" ? 1 : 0;
}

function doctorDocument(report: DoctorReport): Block[] {
  const checks: [string, Check][] = [
    ["hurl", report.tools.hurl],
    ["hurlfmt", report.tools.hurl_parser],
    ["policy", report.qanstitution],
    ["waivers", report.waivers],
    ["tests", report.tests],
    ["traffic", report.traffic_state],
    ...report.agents.map((agent): [string, Check] => [`agent ${agent.role}`, agent]),
    ...report.ci_readiness?.checks.map((check): [string, Check] => [`CI: ${check.id.replaceAll("_", " ")}`, check]) ??
      [],
  ];
  const rows = checks.map(([name, { status, message, problems }]) => ({
    cells: [
      HEALTH_MARKS[status],
      name,
      problems.length > 1 ? counted(problems.length, "problem") : problems[0]?.message ?? message,
    ],
  }));
  // A CI check repeats the problems of the check that it rests on; the later, sterner level wins.
  const levels = new Map(
    checks.flatMap(([, { status, problems }]) =>
      problems.slice(0, MOST_PROBLEMS).map((problem) => [problem, status] as const)
    ),
  );
  const details = [...levels].map(([problem, status]) => problemBlock(status === "error" ? "error" : "note", problem));
  return [{ kind: "table", columns: ["", "", ""], rows }, ...details];
}

function permissionsDocument(): Block[] {
  const section = (title: string, { read, write, net, run, env, sys, workers }: Grant): Block => ({
    kind: "section",
    title: [{ text: title, strong: true }],
    blocks: [fields([
      ["read", read?.join(", ") ?? "nothing"],
      ["write", write?.join(", ") ?? "nothing"],
      ["net", net?.join(", ") ?? "nothing"],
      ["run", run?.join(", ") ?? "nothing"],
      ["env", env ? "all" : "nothing"],
      ["system", sys?.join(", ")],
      ["workers", workers?.join(", ")],
    ])],
  });
  return [
    paragraph("Paths are from the project root. Deno does not confine the programs under run, such as Hurl."),
    ...Object.entries(COMMAND_GRANTS).map(([name, grant]) => section(name, grant)),
    section("any other command", DEFAULT_GRANT),
    ...Object.entries(WORKER_GRANTS).map(([name, grant]) => section(`${name} worker`, grant)),
  ];
}
