import { writeFiles } from "../support/files.ts";
import { BODY_GATE } from "./suites.ts";

const GATES = `${BODY_GATE}  - { id: has_id, condition: true, gate: 'jsonpath "$.id" isInteger', enforcement: block }
  - { id: request_id, condition: true, gate: 'header "X-Request-Id" startsWith "req-"', enforcement: warn }
`;

/** No two share a header, a duration or a body, so Hurl is spared no question. */
function fixture(n) {
  const fails = n % 10 === 0;
  return JSON.stringify(
    {
      request: { url: `/items/${n}` },
      response: {
        status: fails ? 500 : 200,
        duration_ms: n,
        headers: { "X-Request-Id": `req-${n}` },
        json: { id: n, name: `item ${n}`, tags: ["kitchen", "steel"] },
      },
      expect: fails ? { verdict: "block", gates: ["no_server_errors"] } : { verdict: "pass" },
    },
    null,
    2,
  );
}

export async function benchPolicy(harness) {
  const { cwd } = harness.project("policy", 0, GATES).entroping;
  const fixtures = Array.from({ length: 1000 }, (_, n) => [`policy-fixtures/item${n}.json`, fixture(n)]);
  writeFiles(cwd, Object.fromEntries(fixtures));
  const ratio = await harness.compare({
    "1,000 files": harness.project("policy-run", 1000).entroping,
    "policy test, 1,000 fixtures": { cwd, command: [harness.entroping, "policy", "test"], requests: 0 },
  });
  return [["times the run's time, to test the policy", ratio("policy test, 1,000 fixtures", "1,000 files"), "≤", 1]];
}
