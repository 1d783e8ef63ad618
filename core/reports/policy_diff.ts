import { type Block, code, paragraph, section, table, toned } from "../document/blocks.ts";
import { counted } from "../document/wording.ts";
import { policyOf } from "../policy/load.ts";
import { POLICY_FILE, REPORTS_FOLDER } from "../project/layout.ts";
import { lengthsOf, usualBase } from "./comparison.ts";
import { effectivePolicyOf, namedPolicy } from "./policy.ts";
import { gateBlocks } from "./policy_document.ts";
import type { ReportKind } from "./report.ts";
import type { EffectivePolicy, PolicyDiff } from "./schemas/policy.ts";

const USUAL_BASE = `${REPORTS_FOLDER}/base-effective-policy.json`;
/** A gate that merely moved to another line has not changed. */
const FIELDS = ["condition", "gate", "enforcement", "final", "description", "group", "source_path"] as const;

export const policyDiff: ReportKind<{ base?: string; current?: string }> = {
  title: "Policy changes",
  file: "effective-policy-diff",
  formats: ["md", "json"],
  async make(ports, options) {
    const base = namedPolicy(ports, options.base ?? usualBase(ports, USUAL_BASE, "an effective policy report"));
    const current = options.current === undefined
      ? effectivePolicyOf(await policyOf(ports))
      : namedPolicy(ports, options.current);
    const lists = differences(base, current);
    const summary = lengthsOf(lists);
    const counts = Object.entries(summary).flatMap(([list, count]) =>
      count > 0 ? counted(count, list.replace("_", " ").slice(0, -1)) : []
    );
    const side = ({ project, config_path }: EffectivePolicy, path: string) => ({ project, config_path, path });
    const model: PolicyDiff = {
      schema_version: "entroping.effective-policy-diff.v1",
      status: counts.length > 0 ? "changed" : "unchanged",
      base: side(base, options.base ?? USUAL_BASE),
      current: side(current, options.current ?? POLICY_FILE),
      summary,
      ...lists,
    };
    const result = counts.join(", ") || "No gate, import or waiver has changed";
    return { model, result, blocks: () => [paragraph({ text: result, strong: true }), ...diffBlocks(model)] };
  },
};

function differences(base: EffectivePolicy, current: EffectivePolicy) {
  const only = <T>(these: T[], others: T[], keyOf: (item: T) => string) => {
    const keys = new Set(others.map(keyOf));
    return these.filter((item) => !keys.has(keyOf(item)));
  };
  const added = (from: EffectivePolicy, to: EffectivePolicy) => ({
    imports: only(to.imports, from.imports, String).map((path) => ({ path })),
    gates: only(to.gates, from.gates, ({ id }) => id),
    waivers: to.waivers && from.waivers
      ? only(to.waivers, from.waivers, (it) => [it.test, it.rule_id, it.expires].join())
      : [],
  });
  const [gained, lost] = [added(base, current), added(current, base)];
  const earlier = new Map(base.gates.map((gate) => [gate.id, gate]));
  return {
    added_gates: gained.gates,
    removed_gates: lost.gates,
    changed_gates: current.gates.flatMap((gate) => {
      const was = earlier.get(gate.id) ?? gate;
      const changed_fields = FIELDS.filter((field) => was[field] !== gate[field]);
      return changed_fields.length > 0 ? { id: gate.id, changed_fields, base: was, current: gate } : [];
    }),
    added_imports: gained.imports,
    removed_imports: lost.imports,
    added_waivers: gained.waivers,
    removed_waivers: lost.waivers,
  };
}

function diffBlocks(diff: PolicyDiff): Block[] {
  const imports = (list: PolicyDiff["added_imports"]) => list.map(({ path }) => paragraph(code(path)));
  const waivers = (list: PolicyDiff["added_waivers"]) =>
    table(
      ["gate", "test", "until", "why"],
      list.map((it) => [it.rule_id, code(it.test), it.expires, `${it.issue_id}: ${it.reason}`]),
    );
  const changes = diff.changed_gates.flatMap(({ id, changed_fields, base, current }) =>
    FIELDS.filter((field) => changed_fields.includes(field)).map((field) => [
      toned("accent", id),
      field,
      code(String(base[field] ?? "")),
      code(String(current[field] ?? "")),
    ])
  );
  return [
    ...section("Removed gates", diff.removed_gates.flatMap(gateBlocks)),
    ...section("Changed gates", table(["gate", "field", "was", "is"], changes)),
    ...section("Added gates", diff.added_gates.flatMap(gateBlocks)),
    ...section("Added waivers", waivers(diff.added_waivers)),
    ...section("Removed waivers", waivers(diff.removed_waivers)),
    ...section("Added imports", imports(diff.added_imports)),
    ...section("Removed imports", imports(diff.removed_imports)),
  ];
}
