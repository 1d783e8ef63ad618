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
  const tests = [...new Set(targets.flatMap(([, tests]) => tests))];
  const results = await runTrial(survey, { tests, gates: [GATE] }, ports, signal);
  const byTest = Map.groupBy(
    results.map((result) => sightingOf(survey, result, undefined, [GATE])),
    ({ test }) => test,
  );
  for (const [{ row }, [test]] of targets) {
    const runs = byTest.get(test) ?? [];
    // The data rows that were cut off might have failed.
    if (signal.aborted && (runs.length === 0 || runs[0]?.row)) continue;
    const requests: SeenRequest[] = runs.flatMap(({ requests }) => requests)
      .filter(({ method, path }) => survey.rows.find(method, path) === row).map((it) => ({
        ...it,
        passed: it.passed.filter((property) => property === CONTRACT),
        others: it.others.filter(({ property }) => property === CONTRACT),
      })).filter(({ passed, others }) => passed.length + others.length > 0);
    const detail = `${test} gave no answer to check: ${runs[0]?.stopped ?? "the request did not succeed"}`;
    if (requests.length === 0) requests.push(finding(survey, row, CONTRACT, { result: "unjudged", detail }));
    yield stamped(survey, { key: `contract ${row.id}`, source: "contract", test, requests });
  }
};
