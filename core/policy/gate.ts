import { parseAssert } from "../hurl/checks.ts";
import type { Assert } from "../hurl/syntax.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { suggestAmong } from "../problems/suggest.ts";
import type { FieldPath, YamlFile } from "../project/yaml_file.ts";
import type { RunPart } from "../reports/schemas/run.ts";
import { type Condition, parseCondition } from "./condition.ts";
import type { GateRule, ImportDocument } from "./schema.ts";

const CONTRACT_GATE = "response matches openapi";

/** A gate as reports show it. */
export type GateInfo = RunPart<"gate">;

export interface Gate {
  info: GateInfo;
  condition: Condition;
  /** Ready to be added to a response. The contract gate, which Entroping judges itself, has none. */
  assert?: Assert;
  /** Points at the assert in the policy; `offset` is a place within it. */
  problem(message: string, hint?: string, offset?: number): Problem;
}

/** One file's gates in order, with its groups expanded. Throws every problem found, in unused groups too. */
export function compileGates(document: YamlFile<ImportDocument>, importChain: string[]): Gate[] {
  const problems: Problem[] = [];
  const compile = (rule: GateRule, path: FieldPath, group: string | null): Gate[] => {
    try {
      return [compileGate(rule, document, path, group, importChain)];
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      problems.push(...error.problems);
      return [];
    }
  };

  const groups = new Map(Object.entries(document.value.gate_groups));
  const expanded = new Map<string, Gate[]>();
  const expand = (name: string, reference: FieldPath, trail: string[]): Gate[] => {
    const group = groups.get(name);
    if (!group) {
      const hint = suggestAmong(name, groups.keys()) ?? "Define it under gate_groups.";
      problems.push(document.problemAt(reference, `there is no group "${name}"`, hint));
    } else if (trail.includes(name)) {
      const message = `groups include each other: ${[...trail, name].join(" → ")}`;
      problems.push(document.problemAt(reference, message, "Remove one of these references."));
    } else if (!expanded.has(name)) {
      const path = ["gate_groups", name];
      const nested = group.groups.flatMap((inner, at) => expand(inner, [...path, "groups", at], [...trail, name]));
      const own = group.gates.flatMap((rule, at) => compile(rule, [...path, "gates", at], name));
      expanded.set(name, [...new Set([...nested, ...own])]);
    }
    return expanded.get(name) ?? [];
  };

  const listed = document.value.gates.flatMap((item, at) =>
    "group" in item ? expand(item.group, ["gates", at, "group"], []) : compile(item, ["gates", at], null)
  );
  for (const name of groups.keys()) expand(name, [], []);

  const byId = new Map<string, Gate>();
  for (const gate of new Set(listed)) {
    const first = byId.get(gate.info.id)?.info;
    if (first) problems.push(gate.problem(`the id "${first.id}" is also used on line ${first.line}`, "Rename one."));
    else byId.set(gate.info.id, gate);
  }
  if (problems.length > 0) throw new ProblemError(problems);
  return [...byId.values()];
}

function compileGate(
  rule: GateRule,
  document: YamlFile<ImportDocument>,
  path: FieldPath,
  group: string | null,
  importChain: string[],
): Gate {
  const parsed = <T>(field: "condition" | "gate", kind: string, parse: (source: string) => T): T => {
    try {
      return parse(String(rule[field]));
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      throw new ProblemError(
        error.problems.map(({ message, hint, column = 1 }) =>
          document.problemAt([...path, field], `gate "${rule.id}" has an invalid ${kind}: ${message}`, hint, column - 1)
        ),
      );
    }
  };
  const assert = parsed("gate", "Hurl assert", parseGateAssert);
  return {
    info: {
      ...rule,
      description: rule.description ?? null,
      condition: String(rule.condition),
      group,
      source_path: importChain.at(-1) ?? "",
      line: document.lineOf([...path, "gate"]),
      import_chain: importChain,
    },
    condition: parsed("condition", "condition", parseCondition),
    assert: assert && { ...assert, text: `${assert.text}\n`, line: 0 },
    problem: (message, hint, offset) => document.problemAt([...path, "gate"], message, hint, offset),
  };
}

export function parseGateAssert(source: string): Assert | undefined {
  if (source.toLowerCase().replace(/\s+/g, " ") === CONTRACT_GATE) return undefined;
  if (/^response\b/i.test(source)) {
    throw new ProblemError({ message: 'unknown query "response"', hint: `Did you mean "${CONTRACT_GATE}"?` });
  }
  if (/[\r\n]/.test(source)) {
    throw new ProblemError({ message: "it spans several lines", hint: "Write one gate for each assert." });
  }
  return parseAssert(source);
}
