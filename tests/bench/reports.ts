import { writeFiles } from "../support/files.ts";
import { timed } from "./measure.ts";

/** About one test in ten fails, and every request fails a warn gate, so that there is much to report. */
const GATES = `  - { id: tenth, condition: "path startswith '/items/7'", gate: status == 204, enforcement: block }
  - { id: traced, condition: true, gate: header "X-Trace" exists, enforcement: warn }
`;
const REPORTS = [
  "bug",
  "failure-bundle",
  "delta --base reports/run-latest.json",
  "badges",
  "policy",
  "policy-diff --base reports/effective-policy.json",
  "gate-coverage",
  "gate-injection --target tests",
  "artifact-manifest",
  "traceability",
  "github-annotations",
  "sarif --traceability",
  "sarif --junit reports/junit.xml",
  "review-summary",
];

/** The run of that many files, and the reports that describe it. */
async function contendersAt(harness, count) {
  const { entroping } = harness.project(`reported-${count}`, count, GATES);
  const { cwd } = entroping;
  const stories = Array.from({ length: count / 10 }, (_, at) => `docs/stories/${at}.md`);
  writeFiles(cwd, Object.fromEntries(stories.map((path, at) => [path, `story_id: S-${at}\n`])));
  const report = (args) => ({
    cwd,
    command: [harness.entroping, "report", ...args.split(" ")],
    remembers: true,
    rounds: 3,
  });
  const run = { ...entroping, exitCodes: [1], requests: undefined, remembers: true, rounds: 3 };
  await timed(report("policy --output json"));
  return Object.fromEntries(
    [["run", run], ...REPORTS.map((args) => [args, report(args)])].map(([name, it]) => [label(name, count), it]),
  );
}

const label = (name, count) => `${name.replace(/ (?!--junit|--trace)\S+/g, "")}, ${count} files`;

export async function benchReports(harness, _withPeers, [small, large] = [1000, 10_000]) {
  const ratio = await harness.compare({ ...await contendersAt(harness, small), ...await contendersAt(harness, large) });
  return REPORTS.flatMap((name) => [
    [`${label(name, large)}: times the run`, ratio(label(name, large), label("run", large)), "≤", 1],
    [`  times its time at ${small}`, ratio(label(name, large), label(name, small)), "≤", 12],
  ]);
}
