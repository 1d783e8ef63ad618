// An exploration as it happens, as a page, and as bug reports.
import { type Block, code, fields, leftOut, paragraph, section, table, toned } from "../../document/blocks.ts";
import { counted, grouped, moment } from "../../document/wording.ts";
import { problemBlock } from "../../reports/problem_document.ts";
import type { Bug, Discovery, Exploration, ExploreEvent, Hypothesis, Idea, Review, Trial } from "./exploration.ts";

const MOST_LISTED = 20;
const OUTCOMES = {
  as_predicted: toned("good", "as predicted"),
  surprising: toned("warn", "surprising"),
  unanswered: toned("bad", "no answer"),
  no_result: toned("muted", "no result"),
};
const ENDINGS: Record<Exploration["ending"], string> = {
  discovered: "Discovery only",
  checkpoints: "Every checkpoint was used",
  requests: "The budget of requests ran out",
  ideas: "No idea was left",
  cancelled: "Cancelled",
  stopped: "Stopped early",
};

/** What to add to a live view when the event arrives. */
export function eventBlocks(event: ExploreEvent): Block[] {
  switch (event.event) {
    case "notice":
      return [problemBlock("warning", event.problem)];
    case "discovered":
      return discoveryLine(event.discovery);
    case "checkpoint_started":
      return section(`Checkpoint ${event.number} of ${event.of}`, event.ideas.map(ideaLine));
    case "tested":
      return [paragraph(), ...event.trials.flatMap(trialLines)];
    case "hypothesized":
      return [paragraph(), hypothesisFields(event.hypothesis)];
    case "reviewed":
      return [reviewLine(event.review)];
    case "bug":
      return [paragraph(statusOf(event.bug), ` ${event.bug.id}: ${event.bug.reason}`)];
    case "finished": {
      const { exploration, page } = event;
      const { ending, discovery, bugs } = exploration;
      return [
        ...ending === "discovered" ? operationTable(discovery, MOST_LISTED, "the report") : [],
        ...section(
          "Bugs",
          bugs.flatMap((bug) => [
            paragraph(statusOf(bug), ` ${bug.hypothesis.claim}`),
            paragraph(toned("muted", `  ${bug.command}`)),
          ]),
        ),
        paragraph(),
        ...outcomeBlocks(exploration),
        paragraph(toned("muted", `Report: ${page}`)),
      ];
    }
  }
}

export function pageBlocks(exploration: Exploration): Block[] {
  const { started_at, environment, allow_writes, models, discovery, ideas, checkpoints, bugs, notices } = exploration;
  return [
    ...outcomeBlocks(exploration),
    fields([
      ["Started", moment(started_at)],
      ["Environment", environment],
      ["Requests", allow_writes ? "reads and writes" : "reads only"],
      ["Explorer", models?.explorer],
      ["Skeptic", models?.skeptic],
    ]),
    ...notices.map((notice) => problemBlock("warning", notice)),
    ...bugs.flatMap((bug) => section(`${bug.id}: ${bug.status}`, bugBlocks(bug, exploration))),
    ...checkpoints.flatMap(({ number, trials, hypothesis, review }) =>
      section(`Checkpoint ${number}`, [
        ...trials.map((trial): Block => ({
          kind: "section",
          title: [`${trial.id} `, OUTCOMES[trial.outcome], ` ${trial.idea}`],
          blocks: [{ kind: "listing", language: "http", text: trial.hurl }, ...evidenceBlocks(trial)],
          folded: true,
        })),
        ...hypothesis ? [hypothesisFields(hypothesis)] : [],
        ...review ? [reviewLine(review)] : [],
      ])
    ),
    ...section(
      "Ideas, best first",
      table(
        ["Idea", "Score", "What should hold", "Why"],
        ideas.map(({ id, score, text, reasons }) => [code(id), String(score), text, reasons.join("; ")]),
      ),
    ),
    ...section("The API", [...discoveryLine(discovery), ...operationTable(discovery, 500, "exploration.json")]),
  ];
}

export function bugBlocks(bug: Bug, { target, checkpoints }: Exploration): Block[] {
  const { hypothesis, review, trial, rerun, reason, command } = bug;
  const cited = checkpoints.flatMap(({ trials }) => trials).filter(({ id }) => hypothesis.evidence.includes(id));
  return [
    paragraph(statusOf(bug), `: ${reason}.`),
    fields([["Target", target], ["Idea", code(trial.idea)]]),
    hypothesisFields(hypothesis),
    ...review ? [reviewLine(review)] : [],
    ...[...cited, ...rerun ? [rerun] : []].flatMap((it) => section(it.id, evidenceBlocks(it))),
    ...section("Reproduce", [
      { kind: "listing", language: "sh", text: command },
      { kind: "listing", language: "http", text: trial.hurl },
    ]),
  ];
}

function outcomeBlocks({ useless, ending, checkpoints, bugs, requests_sent, budget }: Exploration): Block[] {
  const trials = checkpoints.flatMap(({ trials }) => trials).filter(({ outcome }) => outcome !== "no_result");
  const requests = `${grouped(requests_sent)} of ${counted(budget.requests, "request")}`;
  const tested = trials.length > 0 ? `${counted(trials.length, "test")}, ` : "";
  const spent = paragraph(`${ENDINGS[ending]}: ${tested}${requests}.`);
  if (useless) {
    const verdict = paragraph(toned("bad", `This exploration says nothing about the API: ${useless.message}.`));
    return [spent, verdict, ...useless.hint ? [paragraph(useless.hint)] : []];
  }
  if (trials.length === 0) return [spent];
  const { corroborated = [], inconclusive = [] } = Object.groupBy(bugs, ({ status }) => status);
  const claimed = new Set(bugs.map(({ trial }) => trial.signature));
  const open = trials.filter(({ signature }) => signature && !claimed.has(signature)).length;
  const found = `${counted(corroborated.length, "bug")} corroborated, ${inconclusive.length} inconclusive`;
  const rest = open > 0 ? `; ${counted(open, "surprising result")} not claimed as a bug` : "";
  return [spent, paragraph({ text: `${found}${rest}.`, strong: true, tone: corroborated.length ? "bad" : undefined })];
}

function discoveryLine({ source, place, operations }: Discovery): Block[] {
  if (source === "none") return [];
  const probed = [...Map.groupBy(operations, ({ probe }) => probe)].map(([probe, all]) => `${all.length} ${probe}`);
  const from = { policy: place, api: `the API's own ${place}`, "spec-text": `--spec-text: ${probed.join(", ")}` };
  return [paragraph(`${counted(operations.length, "operation")} from ${from[source]}`)];
}

function operationTable({ operations }: Discovery, most: number, rest: string): Block[] {
  const rows = operations.slice(0, most).map(({ route, probe = "" }) => [code(route), toned("muted", probe)]);
  return [...table(["", ""], rows), ...leftOut(operations.length - most, rest)];
}

function ideaLine({ id, text }: Idea): Block {
  return paragraph(toned("accent", id), toned("muted", `  ${text}`));
}

function trialLines({ id, outcome, exchanges, failures }: Trial): Block[] {
  const got = outcome === "surprising" ? "got " : "";
  const calls = exchanges.map(({ request, status }) => `${request} → ${status ?? "nothing"}`).join(", ");
  return [
    paragraph(`${id} `, OUTCOMES[outcome], `  ${calls}`),
    ...failures.map(({ check, actual }) => paragraph(toned("muted", `   ${check}${actual && `: ${got}${actual}`}`))),
  ];
}

function evidenceBlocks({ exchanges, failures }: Trial): Block[] {
  return [
    ...exchanges.map(({ request, status, response }): Block => ({
      kind: "listing",
      language: "text",
      text: `${request} → ${status ?? "no answer"}\n${response}`.trim(),
    })),
    ...table(["Failed check", "Actual"], failures.map(({ check, actual }) => [code(check), code(actual)])),
  ];
}

function hypothesisFields({ claim, rival, evidence, anomaly }: Hypothesis): Block {
  const cited = evidence.map((id) => id === anomaly ? `${id} (the anomaly)` : id).join(", ");
  return fields([["Claim", claim], ["Rival", rival], ["Evidence", cited]]);
}

function reviewLine({ verdict, critique }: Review): Block {
  return paragraph(
    "Skeptic: ",
    toned(verdict === "weak" ? "warn" : "accent", verdict.replace("_", " ")),
    `. ${critique}`,
  );
}

function statusOf({ status }: Bug) {
  return toned(status === "corroborated" ? "bad" : "warn", status);
}
