export const GATE = {
  id: "quick",
  gate: "duration < 100",
  condition: "true",
  enforcement: "block",
  final: true,
  source_path: "rules/speed.yaml",
  line: 4,
  import_chain: ["qanstitution.yaml", "rules/speed.yaml"],
};

/** A whole run as one update, from statuses by test name. A failed test fails `GATE`. */
export function runOf(statuses, environment = "default") {
  const results = Object.entries(statuses).map(([name, status]) => ({
    path: `tests/${name}.hurl`,
    status,
    duration_ms: 5,
    tags: [],
    rule_ids: [GATE.id],
    requests: [{
      line: 1,
      method: "GET",
      url: `http://api.test/${name}`,
      status: 200,
      gates: [{ rule_id: GATE.id, outcome: status }],
    }],
    failures: status === "passed"
      ? []
      : [{ kind: "gate", level: "block", title: "Gate quick failed", rule_id: GATE.id, request: 0, line: 1 }],
  }));
  const events = [
    {
      event: "run_started",
      run_id: crypto.randomUUID(),
      started_at: "2031-05-04T10:00:00Z",
      environment,
      selection: "all tests",
    },
    { event: "run_planned", project: "p", gates: [GATE], lanes: 1 },
    ...results.map(({ path }) => ({ event: "test_selected", path, tags: [] })),
    ...results.map((result, index) => ({ event: "test_result", index, result })),
    {
      event: "run_completed",
      status: results.some(({ failures }) => failures.length) ? "failed" : "passed",
      duration_ms: 9,
    },
  ];
  return { kind: "events", origin: "own", events };
}
