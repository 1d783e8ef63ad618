import * as z from "zod/mini";
import { type Block, code, fields, paragraph, toned } from "../document/blocks.ts";
import { clipped, counted } from "../document/wording.ts";
import { auditProject } from "../openapi/audit.ts";
import { HEALTH_MARKS } from "../reports/problem_document.ts";
import type { ReportKind, ReportPorts } from "../reports/report.ts";
import type { AgentPorts } from "./agent.ts";
import { fitted } from "./grounding/relevance.ts";
import { withManifest } from "./manifest.ts";
import { consult } from "./proposal.ts";
import { listUpTo, textUpTo } from "./scenario.ts";
import { learnFromTest } from "./secrets.ts";

const TEST_LENGTH = 1500;

const findingSchema = z.strictObject({
  code: textUpTo(60),
  severity: z.enum(["info", "warn", "error"]),
  title: textUpTo(150),
  detail: textUpTo(600),
  recommendation: textUpTo(400),
  evidence: listUpTo(6, textUpTo(200)),
});

export const auditorReviewSchema = z.object({
  schema_version: z.literal("entroping.auditor-review.v1"),
  status: z.enum(["pass", "fail"]),
  model: z.string(),
  summary: z.string(),
  /** `grounded`: its evidence names a test, an operation or a gate that exists. */
  findings: z.array(z.extend(findingSchema, { grounded: z.boolean() })),
  tests_shown: z.number(),
  tests_total: z.number(),
});

type Review = z.output<typeof auditorReviewSchema>;

const TASK = {
  rules:
    `Answer with "findings", the gravest first, and a "summary" of one or two sentences. A finding's "code" is a short name in capitals, and its "evidence" lists test files, operations such as "GET /notes", or rules, exactly as you were shown them.`,
  schema: z.strictObject({ findings: listUpTo(12, findingSchema), summary: textUpTo(400) }),
};

/** A model's opinion of the suite. It writes nothing but its manifest. */
export const auditorReview: Omit<ReportKind, "make"> = {
  title: "Auditor review",
  file: "auditor-review",
  formats: ["md", "json"],
};

export async function reviewSuite(
  request: { prompt?: string; sendTraffic?: boolean },
  ports: AgentPorts & ReportPorts,
) {
  const { files } = ports;
  const { sources, agent, prompt, grounded } = await consult({
    ...request,
    prompt: request.prompt ?? "Review this suite.",
    agent: "auditor",
  }, ports);
  const { redactor, policy, spec } = sources;
  const room = agent.roomFor(TASK);
  const audit = spec && auditProject(files, policy);
  const gaps =
    audit?.operation_matrix.filter(({ status, negative_tests }) =>
      status === "uncovered" || negative_tests.length === 0
    )
      .map(({ method, path, status }) =>
        `${method} ${path}: ${status === "uncovered" ? "no test" : "no test of a refusal"}`
      ) ?? [];
  // Generated tests are alike, so those that people wrote come first.
  const tests = sources.tests.toSorted((a, b) =>
    Number(a.metadata.values.has("source")) - Number(b.metadata.values.has("source"))
  );
  const listing = fitted(
    "Tests",
    // The secrets of a test that cannot be parsed cannot all be found.
    tests.values().filter(({ parsed }) => parsed).map((test) => {
      learnFromTest(redactor, test);
      return `### ${test.path}\n${clipped(redactor.redact(test.source.trim()), TEST_LENGTH)}`;
    }),
    room / 2,
  );
  const asked = `${fitted("Gaps that were counted", gaps, room / 8)}${listing}## Your task\n${prompt}`;
  const real = [
    ...tests.map(({ path }) => path),
    ...spec?.operations.map(({ path }) => path).filter((path) => path !== "/") ?? [],
    ...policy.gates.flatMap(({ info }) => [info.id, info.gate]),
  ];
  const work = () =>
    agent.ask({
      ...TASK,
      question: grounded(asked, room, `${prompt} ${listing}`),
      accept: (reply) =>
        JSON.parse(JSON.stringify(reply), (_, it) => typeof it === "string" ? redactor.redact(it) : it) as typeof reply,
    });
  const purpose = { command: "architect audit", mode: "review", intent: prompt } as const;
  const { findings, summary, manifest } = await withManifest(files, agent, { ...purpose, tags: [] }, work, () => []);
  const checked = findings.map((it) => ({
    ...it,
    grounded: it.evidence.some((cited) => real.some((name) => cited.includes(name))),
  }));
  const fails = checked.some(({ severity }) => severity === "error");
  const model: Review = {
    schema_version: "entroping.auditor-review.v1",
    status: fails ? "fail" : "pass",
    model: manifest.model,
    summary,
    findings: checked,
    tests_shown: tests.filter(({ path }) => listing.includes(`### ${path}\n`)).length,
    tests_total: tests.length,
  };
  return { model, fails, manifest, result: counted(findings.length, "finding"), blocks: () => reviewBlocks(model) };
}

function reviewBlocks({ model, summary, findings, tests_shown, tests_total }: Review): Block[] {
  return [
    paragraph(summary),
    ...findings.map(({ code: name, severity, title, detail, recommendation, evidence, grounded }): Block => ({
      kind: "section",
      title: [
        severity === "info" ? toned("muted", "·") : HEALTH_MARKS[severity],
        " ",
        { text: title, strong: true },
        toned("muted", ` ${name}`),
      ],
      blocks: [fields([
        ["why", detail],
        ["evidence", evidence.length > 0 ? code(evidence.join(", ")) : undefined],
        ["caution", grounded ? undefined : toned("warn", "it cites no test, operation or gate of this project")],
        ["next", recommendation],
      ])],
    })),
    paragraph(),
    paragraph(
      toned("muted", `The opinion of ${model}, which was shown ${tests_shown} of ${counted(tests_total, "test")}.`),
    ),
  ];
}
