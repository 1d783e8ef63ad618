import { XMLParser, XMLValidator } from "fast-xml-parser";
import { unescape } from "html-escaper";
import type { ProjectFiles } from "../../platform/project_files.ts";
import { ProblemError } from "../../problems/problem.ts";
import type { Failure } from "../../run/result.ts";
import { Redactor } from "../../secrets/redactor.ts";
import { LEVELS } from "../failure_document.ts";
import { classify, type Finding, readHurlError } from "./finding.ts";
import { retryFinding } from "./from_run.ts";

/** Every child is a list; attributes and text are under `$` and `#text`. */
type Element =
  & { $?: Record<string, string>; "#text"?: string }
  & {
    [
      Name in
        | "testsuites"
        | "testsuite"
        | "testcase"
        | "failure"
        | "error"
        | "skipped"
        | "system-out"
        | "properties"
        | "property"
    ]?: Element[];
  };

export interface JunitRun {
  runId?: string;
  counts: { passed: number; failed: number };
  findings: Finding[];
}

/** Where a failure's text begins: its mark and title, and its place on the next line. */
const FAILURE_START = /^(?=[✗!·~] )/m;
const FAILURE_PARTS = /^(.) (.*)\n.*?(?::(\d+)(?::(\d+))?)?(?:\n([^]*))?$/;

export function readJunit(files: ProjectFiles, source: string, file: string): JunitRun {
  const suites = suitesIn(source, file);
  const cases = suites.flatMap(({ testcase = [] }) => testcase);
  const failed = cases.filter(({ failure, error }) => failure ?? error).length;
  const counts = { passed: cases.length - failed - cases.filter(({ skipped }) => skipped).length, failed };
  const redactor = new Redactor();
  const findings = cases.flatMap((test) => caseFindings(files, test, redactor));
  return { runId: suites[0] && propertiesOf(suites[0]).get("entroping.run_id"), counts, findings };
}

function suitesIn(source: string, file: string): Element[] {
  const refuse = (cause: string) =>
    new ProblemError({
      file,
      message: `this is not a JUnit report of Entroping: ${cause}`,
      hint: "Make one with: entroping run --report junit",
    });
  if (XMLValidator.validate(source) !== true) throw refuse("its XML is damaged or cut short");
  let document: Element;
  try {
    document = new XMLParser({
      ignoreAttributes: false,
      attributesGroupName: "$",
      attributeNamePrefix: "",
      alwaysCreateTextNode: true,
      parseTagValue: false,
      processEntities: false,
      isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
    }).parse(source);
  } catch (error) {
    throw refuse(error instanceof Error ? error.message : String(error));
  }
  const suites = (document.testsuites?.[0] ?? document).testsuite?.filter(({ $ }) => $?.name?.startsWith("Entroping"));
  if (!suites?.length) throw refuse('it has no testsuite named "Entroping …"');
  return suites;
}

function caseFindings(files: ProjectFiles, test: Element, redactor: Redactor): Finding[] {
  const { classname = ".", name = "" } = test.$ ?? {};
  const file = decoded(test.$?.file ?? `${classname}/${name}`);
  const findingsIn = (element: Element): Finding[] =>
    decoded(element["#text"]).split(FAILURE_START).flatMap((text) => {
      const [, mark, title = "", line, column, rest = ""] = FAILURE_PARTS.exec(text.trimEnd()) ?? [];
      const level = (Object.keys(LEVELS) as Failure["level"][]).find((level) => LEVELS[level].mark === mark);
      if (!level) return [];
      const message = redactor.redact(rest.replace(/^ {2}/gm, ""));
      const place = { file, line: Number(line) || undefined, column: Number(column) || undefined };
      return {
        ...classify(level, Boolean(test.error), /^Gate (.*) failed/.exec(title)?.[1]),
        title,
        message,
        ...place,
      };
    });
  const findings = [...test.failure ?? [], ...test.error ?? []].flatMap((element): Finding[] => {
    const ours = findingsIn(element);
    if (ours.some(({ severity }) => severity === "error")) return ours;
    const message = redactor.redact(decoded(element["#text"]));
    const title = `Ended as ${redactor.redact(decoded(element.$?.message ?? "failed"))}`;
    return [{
      ...classify("block", Boolean(test.error)),
      title,
      message,
      file,
      ...readHurlError(files, file, message),
    }];
  });
  findings.push(...test["system-out"]?.flatMap(findingsIn) ?? []);
  const properties = propertiesOf(test);
  const attempts = [...properties].flatMap(([name, value]) =>
    name.startsWith("entroping.attempt.") ? value.split(",", 1) : []
  );
  if (attempts.length > 1) findings.push(retryFinding(file, properties.get("entroping.unstable") === "true", attempts));
  return findings;
}

function propertiesOf({ properties }: Element): Map<string, string> {
  return new Map(properties?.[0]?.property?.map(({ $ }) => [$?.name ?? "", decoded($?.value)]));
}

/** By hand, so that no entity that the file itself declares is ever expanded. */
function decoded(text = ""): string {
  return text.replace(
    /&(?:#(\d{1,6})|#x([\da-f]{1,5})|\w+);/gi,
    (entity, decimal, hex) =>
      decimal || hex ? String.fromCodePoint(decimal ? Number(decimal) : parseInt(hex, 16)) : unescape(entity),
  );
}
