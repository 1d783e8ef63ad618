// The same two requests and checks per test, written for each tool.
import { writeFiles } from "../support/files.ts";

export const BODY_GATE =
  `  - { id: no_stack_traces, condition: true, gate: 'body not contains "Traceback"', enforcement: warn }\n`;

const numbers = (count) => Array.from({ length: count }, (_, at) => at + 1);
const padded = (n) => String(n).padStart(5, "0");

export function hurlTest(n) {
  return `# entroping: tags=bench

GET {{base_url}}/items/${n}
HTTP 200
[Asserts]
jsonpath "$.id" == ${n}

POST {{base_url}}/items
{"name": "item ${n}"}
HTTP 201
[Asserts]
jsonpath "$.name" == "item ${n}"
`;
}

export function writeHurlProject(folder, count, baseUrl, extraGates = "") {
  const tests = numbers(count).map((n) => [
    `tests/group${padded(Math.ceil(n / 100))}/item${padded(n)}.hurl`,
    hurlTest(n),
  ]);
  const policy = `project: bench
settings: { parallel_workers: 4, env_defaults: { base_url: "${baseUrl}" } }
gates:
  - { id: no_server_errors, condition: true, gate: status < 500, enforcement: block }
  - { id: latency, condition: true, gate: duration < 2000, enforcement: block }
${extraGates}`;
  writeFiles(folder, { "qanstitution.yaml": policy, ...Object.fromEntries(tests) });
  return tests.map(([path]) => path);
}

function requestsFor(n, baseUrl) {
  return [
    { method: "GET", url: `${baseUrl}/items/${n}`, status: 200, field: "id", value: n },
    {
      method: "POST",
      url: `${baseUrl}/items`,
      body: `{"name": "item ${n}"}`,
      status: 201,
      field: "name",
      value: `item ${n}`,
    },
  ];
}

export function writePostmanCollection(folder, count, baseUrl) {
  const item = numbers(count).flatMap((n) => requestsFor(n, baseUrl)).map((
    { method, url, body, status, field, value },
    at,
  ) => ({
    name: `request ${at}`,
    request: { method, url, body: body && { mode: "raw", raw: body, options: { raw: { language: "json" } } } },
    event: [{
      listen: "test",
      script: {
        exec: [
          `pm.test("checks", () => {`,
          `pm.response.to.have.status(${status});`,
          `pm.expect(pm.response.json().${field}).to.eql(${JSON.stringify(value)});`,
          `pm.expect(pm.response.code).to.be.below(500);`,
          `pm.expect(pm.response.responseTime).to.be.below(2000);`,
          `});`,
        ],
      },
    }],
  }));
  const info = { name: "bench", schema: "https://schema.getpostman.com/json/collection/v2.1.0/collection.json" };
  writeFiles(folder, { "collection.json": JSON.stringify({ info, item }) });
}

export function writeBrunoCollection(folder, count, baseUrl) {
  const files = numbers(count).flatMap((n) => requestsFor(n, baseUrl)).map((
    { method, url, body, status, field, value },
    at,
  ) => [
    `request${padded(at)}.bru`,
    `meta {
  name: request ${at}
  type: http
  seq: ${at + 1}
}

${method.toLowerCase()} {
  url: ${url}
  body: ${body ? "json" : "none"}
}
${body ? `\nbody:json {\n  ${body}\n}\n` : ""}
assert {
  res.status: eq ${status}
  res.body.${field}: eq ${JSON.stringify(value)}
  res.responseTime: lt 2000
}
`,
  ]);
  const collection = JSON.stringify({ version: "1", name: "bench", type: "collection" });
  writeFiles(folder, { "bruno.json": collection, ...Object.fromEntries(files) });
}
