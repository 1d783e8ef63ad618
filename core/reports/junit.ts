import { escape } from "html-escaper";
import { visible } from "../document/visible.ts";
import { testName } from "../run/result.ts";
import { failureText, type ReportedTest, type RunReport } from "./run_report.ts";

const FAILURE_TYPES = {
  failed: ["failure", "entroping.hurl"],
  timeout: ["failure", "entroping.hurl.timeout"],
  blocked: ["failure", "entroping.run.blocked"],
  error: ["error", "entroping.hurl"],
} as const;

type Attributes = Record<string, string | number | undefined>;

function element(name: string, attributes: Attributes, content = ""): string {
  let tag = name;
  for (const key in attributes) {
    const value = attributes[key];
    if (value !== undefined) tag += ` ${key}="${xmlText(String(value)).replaceAll("\n", "&#10;")}"`;
  }
  return content ? `<${tag}>${content}</${name}>` : `<${tag}/>`;
}

function xmlText(text: string): string {
  return escape(visible(text));
}

export function renderJunit(report: RunReport): string {
  const { project, summary, tests, generated_at, run_id } = report;
  const errors = tests.filter(({ status }) => status === "error").length;
  const attributes = {
    name: `Entroping ${project}`,
    tests: summary.total,
    failures: summary.failed - errors,
    errors,
    skipped: summary.skipped,
    time: (summary.duration_ms / 1000).toFixed(3),
    timestamp: generated_at.slice(0, 19),
  };
  const identity = element("properties", {}, element("property", { name: "entroping.run_id", value: run_id }));
  const cases = tests.map((test) => `\n  ${testCase(test, report)}`).join("");
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuite", attributes, `\n  ${identity}${cases}\n`)}\n`;
}

function testCase(test: ReportedTest, { gates }: RunReport): string {
  const { path, status } = test;
  const properties = propertiesOf(test).map(([name, value]) =>
    element("property", { name: `entroping.${name}`, value })
  );
  let content = properties.length > 0 ? element("properties", {}, properties.join("")) : "";
  if (status === "skipped") content += element("skipped", { message: "every request was skipped" });
  else if (status !== "passed") {
    const [name, type] = FAILURE_TYPES[status];
    content += element(name, { message: status, type }, xmlText(test.stderr));
  }
  const tolerated = failureText(test, gates, (level) => level !== "block");
  if (tolerated) content += element("system-out", {}, xmlText(tolerated));
  const slash = path.lastIndexOf("/");
  return element("testcase", {
    classname: slash === -1 ? "." : path.slice(0, slash),
    name: testName(test).slice(slash + 1),
    file: path,
    line: test.failures.find(({ level }) => level === "block")?.line,
    time: (test.duration_ms / 1000).toFixed(3),
  }, content);
}

function propertiesOf(
  { operation_id, phase, known_failures = [], retry, status, timeout_ms }: ReportedTest,
): [string, string][] {
  const properties = known_failures.map(({ rule_id, issue_id, expires, reason }): [string, string] => [
    `known_failure.${rule_id}`,
    `${issue_id}, until ${expires}: ${reason}`,
  ]);
  if (phase) properties.push(["phase", phase]);
  if (operation_id) properties.push(["operation_id", operation_id]);
  if (status === "timeout") properties.push(["timeout_ms", String(timeout_ms)]);
  if (retry) properties.push(["retry_count", String(retry.retry_count)], ["unstable", String(retry.unstable)]);
  for (const { attempt, status, exit_code, duration_ms } of retry?.attempts ?? []) {
    properties.push([`attempt.${attempt}`, `${status}, exit code ${exit_code}, ${duration_ms} ms`]);
  }
  return properties;
}
