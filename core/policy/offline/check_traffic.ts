// What gates make of a recorded session, by gate and route.
import { type Block, code, fields, paragraph, toned } from "../../document/blocks.ts";
import { counted, grouped } from "../../document/wording.ts";
import { ReplayQueue } from "../../replay/replay_queue.ts";
import { redactGate } from "../../secrets/policy.ts";
import { Redactor } from "../../secrets/redactor.ts";
import { openTraffic, selectTraffic, type TrafficRequest } from "../../traffic/selection.ts";
import type { GateInfo } from "../gate.ts";
import { explain } from "./explain.ts";
import { judgeAll, verdictOf } from "./judge.ts";
import { type Candidate, type JudgePorts, openJudge } from "./open_judge.ts";
import { callsIn } from "./session.ts";

const ROUTES_SHOWN = 10;

export interface GateTally {
  gate: GateInfo;
  passed: number;
  failed: number;
  /** By reason. */
  notExercised: Map<string, number>;
  /** By route: the exchanges that it matched, and those on which it failed. */
  routes: Map<string, { matched: number; failed: number }>;
  /** The first failure. */
  example?: { route: string; explanation: string };
}

export interface TrafficCheck {
  session: string;
  judged: number;
  unanswered: number;
  /** The exchanges on which a block gate failed. */
  blocked: number;
  gates: GateTally[];
}

export async function checkTraffic(request: TrafficRequest & Candidate, ports: JudgePorts): Promise<TrafficCheck> {
  const judge = await openJudge(request, ports);
  using store = openTraffic(ports.files);
  const [selected] = selectTraffic(store, request, "latest");
  const redactor = new Redactor(judge.secretNames);
  const tallies = new Map(judge.gates.map((gate): [unknown, GateTally] => [
    gate,
    { gate: redactGate(redactor, gate.info), passed: 0, failed: 0, notExercised: new Map(), routes: new Map() },
  ]));
  const queue = new ReplayQueue(judge.hurl);
  let [judged, blocked] = [0, 0];
  for await (const [{ route, sample }, rulings] of judgeAll(judge, callsIn(store, selected))) {
    judged++;
    if (verdictOf(rulings) === "block") blocked++;
    for (const ruling of rulings) {
      const { answer } = ruling;
      const tally = tallies.get(ruling.gate) as GateTally;
      const counts = tally.routes.get(route) ?? { matched: 0, failed: 0 };
      tally.routes.set(route, counts);
      counts.matched++;
      if (answer.verdict === "unjudged") {
        tally.notExercised.set(answer.reason, (tally.notExercised.get(answer.reason) ?? 0) + 1);
      } else tally[answer.verdict]++;
      if (answer.verdict !== "failed") continue;
      counts.failed++;
      tally.example ??= { route, explanation: await explain(ruling, sample, judge, queue) };
    }
  }
  const unanswered = selected.rows.length - judged;
  return { session: selected.session.name, judged, unanswered, blocked, gates: [...tallies.values()] };
}

/** Why the check says nothing about what would be blocked, if it does not. */
function blindSpotOf({ judged, gates }: TrafficCheck): string | undefined {
  if (judged === 0) return "No request got a response, so nothing was judged.";
  const blind = gates.find(({ gate, passed, failed, routes }) =>
    gate.enforcement === "block" && routes.size > 0 && passed + failed === 0
  );
  if (blind) return `The block gate ${blind.gate.id} could not be judged on any exchange. Try it with: entroping run`;
  if (gates.every(({ passed, failed }) => passed + failed === 0)) return "No gate was judged on any exchange.";
}

export function isClear(check: TrafficCheck): boolean {
  return check.blocked === 0 && !blindSpotOf(check);
}

export function trafficCheckDocument(check: TrafficCheck): Block[] {
  const { session, judged, unanswered, blocked, gates } = check;
  const unjudgedBy = ({ notExercised }: GateTally) => notExercised.values().reduce((sum, count) => sum + count, 0);
  const rows = gates.map((tally) => ({
    cells: [
      code(tally.gate.id),
      tally.gate.enforcement,
      grouped(tally.passed),
      tally.failed > 0 ? toned(tally.gate.enforcement === "block" ? "bad" : "warn", grouped(tally.failed)) : "0",
      tally.routes.size > 0 ? grouped(unjudgedBy(tally)) : toned("muted", "matched no request"),
    ],
  }));
  const blindSpot = blindSpotOf(check);
  const isPartial = gates.some((tally) => tally.gate.enforcement === "block" && unjudgedBy(tally) > 0);
  const ending = blocked > 0
    ? toned("bad", `${grouped(blocked)} of ${counted(judged, "exchange")} would be blocked.`)
    : blindSpot
    ? toned("bad", blindSpot)
    : toned(isPartial ? "warn" : "good", `No block gate failed${isPartial ? " where it could be judged" : ""}.`);
  const without = unanswered > 0 ? ` · ${grouped(unanswered)} more without a response, not judged` : "";
  return [
    paragraph(
      { text: `Session ${session}`, strong: true },
      toned("muted", ` · ${counted(judged, "exchange")}${without}`),
    ),
    paragraph(),
    { kind: "table", columns: ["gate", "level", "passed", "failed", "not exercised"], rows },
    ...gates.filter(({ failed, notExercised }) => failed + notExercised.size > 0).map(gateSection),
    paragraph(),
    paragraph(ending, blocked > 0 ? " Mend the API, narrow the gate's condition, or start it as warn." : ""),
  ];
}

function gateSection({ gate, routes, notExercised, example }: GateTally): Block {
  const failing = [...routes].filter(([, { failed }]) => failed > 0).sort(([, a], [, b]) => b.failed - a.failed);
  const rows = failing.slice(0, ROUTES_SHOWN).map(([route, { matched, failed }]) => ({
    cells: [code(route), `${grouped(failed)} of ${grouped(matched)} failed`],
  }));
  const hidden = failing.length - rows.length;
  return {
    kind: "section",
    title: [{ text: gate.id, strong: true }, toned("muted", ` · ${gate.gate}`)],
    blocks: [
      { kind: "table", columns: ["", ""], rows },
      ...hidden > 0 ? [paragraph(toned("muted", `… and ${counted(hidden, "more route")}`))] : [],
      fields([["first", example && `${example.route} ${example.explanation}`]]),
      ...[...notExercised].map(([reason, count]) =>
        paragraph(toned("warn", `not exercised on ${grouped(count)}: `), reason)
      ),
    ],
  };
}
