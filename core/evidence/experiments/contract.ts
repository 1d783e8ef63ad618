// Judges the answers to read-only tests by the spec, as the contract gate would.
import { parseCondition } from "../../policy/condition.ts";
import type { Gate } from "../../policy/gate.ts";
import { POLICY_FILE } from "../../project/layout.ts";
import type { SeenRequest } from "../ledger.ts";
import { CONTRACT } from "../properties.ts";
import { finding, sightingOf, stamped } from "../sightings.ts";
import { type Experimenter, runTrial } from "./trial.ts";

const GATE: Gate = {
  info: {
    id: CONTRACT,
    description: null,
    condition: "true",
    gate: "response matches openapi",
    enforcement: "audit_only",
    final: false,
    group: null,
    source_path: POLICY_FILE,
    line: 0,
    import_chain: [],
  },
  condition: parseCondition("true"),
  problem: (message) => ({ message }),
};

export const checkContract: Experimenter = async function* (survey, targets, ports, signal) {
  const byTest = Map.groupBy(targets, ([, [test = ""]]) => test);
  const results = await runTrial(survey, { tests: [...byTest.keys()].sort(), gates: [GATE] }, ports, signal);
  for (const result of results) {
    const { key, test, row, stopped = "no request to it succeeded", requests: all } = sightingOf(
      survey,
      result,
      undefined,
      [GATE],
    );
    const requests: SeenRequest[] = all.map((it) => ({
      ...it,
      passed: it.passed.filter((property) => property === CONTRACT),
      others: it.others.filter(({ property }) => property === CONTRACT),
    })).filter(({ passed, others }) => passed.length + others.length > 0);
    const judged = new Set(requests.map(({ method, path }) => survey.rows.find(method, path)));
    const missed = byTest.get(result.path)?.filter(([{ row }]) => !judged.has(row)) ?? [];
    const detail = `${test} gave no answer to check: ${stopped}`;
    requests.push(...missed.map(([{ row }]) => finding(survey, row, CONTRACT, { result: "unjudged", detail })));
    yield stamped(survey, { key: `contract ${key}`, source: "contract", test, row, requests });
  }
};
