import { withAsserts, withOption } from "../hurl/edit.ts";
import type { Metadata } from "../hurl/metadata.ts";
import { printHurl } from "../hurl/print.ts";
import {
  capturesOf,
  fieldsOf,
  type HurlFile,
  literalOf,
  optionOf,
  type Statement,
  type Template,
  type Term,
  writtenOf,
} from "../hurl/syntax.ts";
import { renderKnown } from "../hurl/template.ts";
import { assignment, FileScope, spansLines } from "../hurl/variables.ts";
import { type Address, addressOf } from "../policy/address.ts";
import { matches } from "../policy/condition.ts";
import type { Gate } from "../policy/gate.ts";
import type { Waiver } from "../policy/schema.ts";
import { locate, type Problem } from "../problems/problem.ts";
import { readsBody } from "../replay/question.ts";
import { generatedBaseUrl } from "../suite/base_url.ts";
import type { DataRow } from "../suite/data_rows.ts";
import type { Variables } from "../suite/environment.ts";
import { type FileUse, fileUse } from "../suite/inputs.ts";
import { uniqueValue } from "../suite/unique.ts";
import { adapted } from "./adapt_entry.ts";

/** Finding the place of each takes a pass over the file. */
const MOST_MISSING = 200;

/** What applies to every test of a run. */
export interface Rules {
  gates: Gate[];
  /** Those in force, by test path. */
  waivers: Map<string, Waiver[]>;
  variables: Variables;
  /** The variables that a setup file will have captured by then, with that file's path. */
  promised: Map<string, string>;
  followRedirects: boolean;
  /** Present in a protected environment. `safety` is for the tests that state none. */
  protection?: { safety?: string };
}

export interface PlannedRequest {
  line: number;
  method: string;
  /** As written. */
  url: string;
  /** The base URLs whose path a condition may leave out. */
  baseUrls: string[];
  /** The gates that match, or may once the URL is known. */
  gates: Gate[];
  /** Those that run inside the test, on consecutive lines of the copy from `injectedLine`. */
  injected: Gate[];
  injectedLine: number;
  /** Each `variable` option: its name, then its value. */
  sets: Template[];
  captures: { name?: string; query: Term; redact: boolean }[];
}

/** What it takes to run a test's execution copy, and to read Hurl's results back against the source. */
export interface TestPlan {
  requests: PlannedRequest[];
  /** Pairs of a line in the copy and its line in the source, wherever their distance changes. 0 marks added lines. */
  shifts: [copy: number, source: number][];
  /** A gate that Hurl judges afterwards may read a body. */
  needsBodies: boolean;
  doubtful: boolean;
  files: FileUse[];
  /** The variables that this test alone is given, such as its row's. */
  own: Variables;
  /** Uses of variables that nothing provides. */
  missing: { name: string; use: Problem }[];
  /** The promised variables that it uses, each with the index of the first request that does. */
  needs?: Map<string, number>;
  /** Its gates or files depend on a promised value, so it is planned again once the setup has run. */
  awaitsSetup?: boolean;
}

export interface ParsedTest {
  path: string;
  source: string;
  parsed: HurlFile;
  metadata: Metadata;
  row?: DataRow;
}

/** Only `block` gates that certainly match, and are not waived, are injected; the rest are judged by replay. */
export function planTest(test: ParsedTest, waivers: Waiver[], rules: Rules): { plan: TestPlan; copy: string } {
  const plan: TestPlan = {
    requests: [],
    shifts: [],
    needsBodies: false,
    doubtful: test.parsed.doubtful,
    files: [],
    missing: [],
    own: new Map(test.row?.variables),
  };
  const scope = new FileScope();
  const { own } = plan;
  const baseUrl = own.has("base_url") || rules.promised.has("base_url")
    ? undefined
    : generatedBaseUrl(test.metadata, rules.variables);
  if (baseUrl !== undefined && baseUrl !== rules.variables.get("base_url")?.text) {
    own.set("base_url", { text: baseUrl, typed: false });
  }
  const isPromised = (name: string) => rules.promised.has(name) && !own.has(name);
  const valueOf = (name: string) => {
    const known = own.get(name) ?? rules.variables.get(name);
    const drawn = known ? undefined : uniqueValue(name);
    if (drawn) own.set(name, drawn);
    return known ?? drawn;
  };
  const given = (name: string) => {
    if (scope.sets(name)) return undefined;
    if (!isPromised(name)) return valueOf(name)?.text;
    plan.awaitsSetup = true;
  };
  const render = (template: Template) => renderKnown(template, given);
  const need = (name: string, use: () => Problem) => {
    if (isPromised(name)) {
      plan.needs ??= new Map();
      if (!plan.needs.has(name)) plan.needs.set(name, plan.requests.length);
    } else if (!valueOf(name) && plan.missing.length < MOST_MISSING && !plan.missing.some((it) => it.name === name)) {
      plan.missing.push({ name, use: use() });
    }
  };

  const entries = test.parsed.entries.map((entry) => {
    const isSent = scope.enterRequest(entry);
    const { method, url, line } = entry.request.start;
    const baseUrls = baseUrlsOf(url, given);
    let address: Address | undefined;
    let readsAddress = false;
    const addressOnce = () => {
      readsAddress = true;
      return address ??= addressOf(render(url), baseUrls, fieldsOf(entry, "Query").length > 0);
    };
    const copy = adapted(entry, rules.followRedirects, render);
    const mayRedirect = rules.followRedirects || optionOf(entry, "location") || optionOf(entry, "location-trusted");
    const gates: Gate[] = [];
    const certain: Gate[] = [];
    const injected: Gate[] = [];
    for (const gate of rules.gates) {
      readsAddress = false;
      const match = matches(gate.condition, test.metadata, method, addressOnce);
      if (match !== false) gates.push(gate);
      if (match) certain.push(gate);
      const { id, enforcement } = gate.info;
      const blocks = enforcement === "block" && !waivers.some(({ rule_id }) => rule_id === id);
      if (match && blocks && gate.assert) injected.push(gate);
      else if (readsBody(gate.assert) && (match !== false || (readsAddress && mayRedirect))) plan.needsBodies = true;
    }
    if (isSent) {
      for (const name of entry.files) plan.files.push(fileUse(test.path, name, given));
      scope.enterResponse(entry);
      for (const gate of certain) {
        for (const { name, offset } of gate.assert?.placeholders ?? []) {
          if (!scope.sets(name)) need(name, () => gate.problem("", undefined, offset));
        }
      }
    }
    for (const { name, offset } of scope.needs.splice(0)) {
      need(name, () => ({ message: "", file: test.path, ...locate(test.source, offset) }));
    }
    plan.requests.push({
      line,
      method,
      url: writtenOf(url),
      baseUrls,
      gates,
      injected,
      injectedLine: 0,
      sets: fieldsOf(entry, "Options").filter(({ name }) => name[0] === "variable").map(({ value }) => value),
      captures: capturesOf(entry).map(({ name, query, redact }) => ({ name: literalOf(name), query, redact })),
    });
    return withAsserts(copy, injected.flatMap(({ assert }) => assert ?? []));
  });

  const asOptions = [...rules.variables].filter(([name, value]) =>
    spansLines(value) && !isPromised(name) && !own.has(name)
  );
  for (const [name, value] of [...asOptions, ...own]) {
    if (entries[0]) entries[0] = withOption(entries[0], "variable", assignment(name, value));
  }
  return { plan, copy: printHurl({ ...test.parsed, entries }, lineRecorder(plan)) };
}

function lineRecorder({ requests, shifts }: TestPlan): (statement: Statement, copyLine: number) => void {
  let entry = -1;
  let distance: number | undefined = 0;
  return (statement, copyLine) => {
    if ("method" in statement) entry++;
    const request = requests[entry];
    if (request && statement === request.injected[0]?.assert) request.injectedLine = copyLine;
    const next = statement.line === 0 ? undefined : copyLine - statement.line;
    if (next !== distance) shifts.push([copyLine, statement.line]);
    distance = next;
  };
}

/** The source line that a line of the copy came from; nothing for a line that Entroping added. */
export function sourceLineOf({ shifts }: TestPlan, copyLine: number): number | undefined {
  const [copy, source] = shifts.findLast(([start]) => start <= copyLine) ?? [1, 1];
  return source === 0 || copyLine < 1 ? undefined : source + copyLine - copy;
}

function baseUrlsOf([first, ...rest]: Template, given: (name: string) => string | undefined): string[] {
  const leading = typeof first === "object" && rest.length > 0 && first.name !== "base_url" && given(first.name);
  return [given("base_url"), leading].filter((base) => typeof base === "string");
}
