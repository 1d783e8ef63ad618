import { type Block, code, paragraph, section, table, toned } from "../document/blocks.ts";
import { counted, someOf } from "../document/wording.ts";
import { reviewWaivers } from "../policy/waivers.ts";
import { ProblemError } from "../problems/problem.ts";
import { resolveSelection } from "../suite/selection.ts";
import { describeMatch, gateMatcher, PERHAPS } from "./gate_matches.ts";
import { originOf } from "./policy_document.ts";
import type { ReportKind } from "./report.ts";
import type { GateInjection } from "./schemas/policy.ts";

export const gateInjection: ReportKind<{ target: string[]; env?: string }> = {
  title: "Gate injection",
  file: "gate-injection",
  formats: ["md", "json"],
  async make(ports, { target, env }) {
    const { files, cwd } = ports;
    const { policy, origin, gates, match } = await gateMatcher(ports, env);
    const { candidates } = resolveSelection(files, { paths: target.map((path) => files.relativize(path, cwd)) });
    if (candidates.length === 0) {
      throw new ProblemError({
        message: `there is no .hurl file in ${target.join(", ")}`,
        hint: "Name a test with --target.",
      });
    }
    const { active } = reviewWaivers(policy, files, new Date());
    const targets = candidates.map(match).map(({ test, requests }) => ({
      ...test,
      gates: gates.flatMap((gate, at) => {
        const waiver = active.get(test.path)?.find(({ rule_id }) => rule_id === gate.id);
        const { issue_id = null, expires = null, reason = null } = waiver ?? {};
        const status = waiver ? "known_failure" as const : "would_inject" as const;
        return requests[at]?.length ? { ...gate, status, issue_id, expires, reason, exchanges: requests[at] } : [];
      }),
    }));
    const applied = targets.flatMap(({ gates }) => gates);
    const waived = applied.filter(({ status }) => status === "known_failure").length;
    const model: GateInjection = {
      schema_version: "entroping.gate-injection-report.v1",
      ...origin,
      summary: {
        total_targets: targets.length,
        total_would_inject: applied.length - waived,
        total_known_failures: waived,
      },
      targets,
    };
    const isUnsure = applied.some(({ exchanges }) => exchanges.some(({ certain }) => !certain));
    return {
      model,
      result: `${counted(applied.length - waived, "gate")} in force and ${waived} waived, over ${
        counted(targets.length, "test")
      }`,
      blocks: () => [...isUnsure ? [paragraph(toned("muted", PERHAPS))] : [], ...targets.flatMap(targetBlocks)],
    };
  },
};

function targetBlocks({ path, gates }: GateInjection["targets"][number]): Block[] {
  const rows = gates.map((gate) => [
    toned("accent", gate.id),
    gate.status === "known_failure"
      ? toned("warn", `waived until ${gate.expires} (${gate.issue_id}: ${gate.reason})`)
      : `${gate.enforcement}${gate.final ? ", final" : ""}`,
    code(gate.gate),
    code(gate.condition),
    someOf(gate.exchanges.map(describeMatch), 5),
    toned("muted", originOf(gate)),
  ]);
  const columns = ["gate", "level", "assert", "when", "requests", "from"];
  return section(path, rows.length > 0 ? table(columns, rows) : [paragraph("No gate matches its requests.")]);
}
