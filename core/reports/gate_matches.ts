// Which gates meet which requests, worked out without sending any.
import { fieldsOf, type Template, writtenOf } from "../hurl/syntax.ts";
import { renderKnown } from "../hurl/template.ts";
import { FileScope } from "../hurl/variables.ts";
import { type Address, addressOf } from "../policy/address.ts";
import { matches } from "../policy/condition.ts";
import { policyOf } from "../policy/load.ts";
import { ProblemError } from "../problems/problem.ts";
import { generatedBaseUrl } from "../suite/base_url.ts";
import { loadVariables, type Variables } from "../suite/environment.ts";
import { rowsOf } from "../suite/inputs.ts";
import { loadTest, type TestFile } from "../suite/test_file.ts";
import { effectivePolicyOf } from "./policy.ts";
import { redactorOf } from "./policy_document.ts";
import type { ReportPorts } from "./report.ts";
import type { MatchedRequest } from "./schemas/policy.ts";

export async function gateMatcher(ports: ReportPorts, env?: string) {
  const { files, shell } = ports;
  const policy = await policyOf(ports);
  const defaults = policy.document.settings.env_defaults;
  const variables = loadVariables(files, { defaults, environment: env, shell, overrides: [] });
  const redactor = redactorOf(policy);
  for (const [name, { text, secret }] of variables) secret ? redactor.learn(text) : redactor.learnNamed(name, text);

  /** `requests` has a list for each gate, in the policy's order. Throws if the file could not run. */
  const match = (path: string) => {
    const test = loadTest(files, path);
    if (test.problem) throw new ProblemError({ ...test.problem, file: path });
    const { metadata } = test;
    const rows = rowsOf(files, test, policy)?.map((row) => new Map([...variables, ...row.variables])) ?? [variables];
    const byLine = policy.gates.map(() => new Map<number, MatchedRequest>());
    for (const { method, url, line, address } of rows.flatMap((given) => requestsOf(test, given))) {
      for (const [at, { condition }] of policy.gates.entries()) {
        const truth = matches(condition, metadata, method, address);
        if (truth === false || byLine[at]?.get(line)?.certain) continue;
        byLine[at]?.set(line, { method, path: redactor.redact(writtenPath(url)), line, certain: truth === true });
      }
    }
    return {
      test: { path, tags: metadata.tags, operation_id: metadata.values.get("operation_id") ?? null },
      requests: byLine.map((found) => [...found.values()]),
    };
  };
  const { project, config_path, gates } = effectivePolicyOf(policy, redactor);
  return { policy, origin: { project, config_path }, gates, match };
}

function requestsOf({ parsed, metadata }: TestFile, variables: Variables) {
  const scope = new FileScope();
  const ownBase = generatedBaseUrl(metadata, variables);
  const given = (name: string) =>
    scope.sets(name) ? undefined : name === "base_url" && ownBase || variables.get(name)?.text;
  return parsed?.entries.flatMap((entry) => {
    if (!scope.enterRequest(entry)) return [];
    const { method, url, line } = entry.request.start;
    const [first, ...rest] = url;
    const leading = typeof first === "object" && rest.length > 0 ? first.name : undefined;
    const bases = [given("base_url"), leading && given(leading)].filter((base) => base !== undefined);
    const isUnset = leading && !scope.sets(leading) && given(leading) === undefined;
    const known = renderKnown(isUnset ? rest : url, given);
    const address = (): Address =>
      isUnset && known.text.startsWith("/")
        // The path is as written, but the origin could hold anything.
        ? { ...addressOf({ ...known, text: `http://origin${known.text}` }, []), urls: [{ ...known, complete: false }] }
        : addressOf(isUnset ? { text: "", complete: false } : known, bases, fieldsOf(entry, "Query").length > 0);
    scope.enterResponse(entry);
    return { method, url, line, address };
  }) ?? [];
}

/** Without the origin or a leading variable, and without the query. Other variables keep their names. */
export function writtenPath(url: Template): string {
  const written = writtenOf(url).replace(
    /[?#].*/s,
    "",
  );
  return written.replace(/^(?:[^/]*\/\/[^/]*|\{\{[^{}]*\}\}[^/]*(?=\/))/, "") || "/";
}

export function describeMatch({ method, path, certain }: MatchedRequest): string {
  return `${method} ${path}${certain ? "" : " (perhaps)"}`;
}

export const PERHAPS = '"Perhaps" marks a match that depends on a capture, or on a variable that --env would set.';
