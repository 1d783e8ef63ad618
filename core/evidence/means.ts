// For each gap: the cheapest way to close it, or what stands in the way.
import { commandLine } from "../document/wording.ts";
import { lacksAuthStatus } from "../openapi/generate/negative.ts";
import { Overrides } from "../openapi/generate/overrides.ts";
import type { Operation } from "../openapi/spec.ts";
import { type Experiment, MOST_EXPERIMENT_SECONDS } from "../project/layout.ts";
import { isWriting } from "../suite/safety.ts";
import { generatable } from "./generatable.ts";
import { type Grid, type Slot, verdictOf } from "./grid.ts";
import { AUTH, BAD_INPUT, CONTRACT, HAPPY, STRENGTH } from "./properties.ts";
import type { Hindrance } from "./prospects.ts";
import type { Row } from "./rows.ts";
import type { Survey } from "./survey.ts";

/** The cheapest first. */
export const WAYS = ["run", "contract", "auth", "generate", "faults", "strength"] as const;
export type Way = typeof WAYS[number];

/** `tests` would each do. */
export type Means = { way: Way; tests: string[] } | ({ way?: undefined; isBlocked: boolean } & Hindrance);

const USUAL_SECONDS = 60;
const READ_ONLY_HINT = "a test that only reads, or is labelled safety=read-only, and needs no setup that writes";

const blocked = (reason: string, remedy: string): Means => ({ isBlocked: true, reason, remedy });

/** The experiment that can exercise the slot, whether or not it has been, with the tests that it could use. */
export function experimentFor(
  grid: Grid,
  { row, property }: Slot,
  skipped: Set<Operation>,
): { way: Experiment; tests: string[] } | undefined {
  const { survey: { policy, isProtected, rows, sources }, prospects } = grid;
  if (property === AUTH) {
    // These would let the request in.
    const isKnown = policy.document.settings.connection.client_cert || rows.base?.username;
    const isSafe = row.method === "GET" && row.operation && !skipped.has(row.operation) && rows.base && !isKnown;
    return isSafe ? { way: "auth", tests: [] } : undefined;
  }
  const way = property.startsWith("dependency:") && !isProtected
    ? "faults"
    : property === CONTRACT && row.operation && "contract";
  if (!way) return undefined;
  const mayRead = (test: string) => !isWriting(row.method) || /safety/i.test(sources.get(test) ?? "");
  const candidates = new Set([...grid.provers(row), ...grid.slot(row, HAPPY).untried]).values();
  const usable = candidates.filter((test) =>
    mayRead(test) && prospects.of(test).isReadOnly && !prospects.of(test).hindrance
  );
  const tests = usable.take(way === "faults" ? 3 : 1).toArray();
  return tests.length > 0 ? { way, tests } : undefined;
}

/** Twice the time that was last too short, or else the usual. */
export function deepenCall(survey: Survey, experiment: Experiment): string[] {
  const seconds = Math.max(USUAL_SECONDS, Math.ceil(2 * (survey.ledger.overruns[experiment] ?? 0)));
  const limit = String(Math.min(seconds, MOST_EXPERIMENT_SECONDS));
  return survey.call("report", "evidence", "--deepen", "--experiment", experiment, "--time-limit", limit);
}

export function skippedIn({ survey: { policy, spec } }: Grid): Set<Operation> {
  return new Overrides(policy, spec?.operations ?? []).skipped;
}

export function meansFor(grid: Grid, changed: Set<Row>): Map<Slot, Means> {
  const gaps = grid.all().filter((slot) => !verdictOf(slot));
  const outage = outageIn(grid);
  if (outage) return new Map(gaps.map((slot) => [slot, outage]));
  const skipped = skippedIn(grid);
  const means = new Map<Slot, Means>();
  for (const slot of gaps) {
    const direct = directMeans(grid, slot, skipped);
    if (direct) means.set(slot, direct);
  }
  const open = gaps.filter((slot) => !means.has(slot));
  const hasContractGate = grid.survey.policy.gates.some(({ assert }) => !assert);
  const followsTests = ({ property }: Slot) =>
    property === STRENGTH || property.startsWith("dependency:") || (property === CONTRACT && !hasContractGate);
  const wanted = open.filter((slot) => slot.row.operation && !followsTests(slot) && !undocumentedRefusal(slot));
  const { tests, hindrances, asked } = generatable(grid.survey, wanted, ({ row }) => changed.has(row));
  for (const slot of open.filter((slot) => !followsTests(slot))) {
    const test = tests.get(slot);
    const hindrance = triedInVain(grid, slot) ?? slot.hindrance ?? undocumentedRefusal(slot) ?? hindrances.get(slot);
    if (test) means.set(slot, { way: "generate", tests: [test] });
    else if (hindrance) means.set(slot, { isBlocked: true, ...hindrance });
    else if (!slot.row.operation || asked.has(slot.row.operation)) means.set(slot, unwritten(slot));
    else {means.set(slot, {
        isBlocked: false,
        reason: "no test exercises it",
        remedy: "Generate the tests: entroping architect build --new",
      });}
  }
  for (const slot of open.filter(followsTests)) {
    means.set(slot, afterTests(grid, slot, means.get(grid.slot(slot.row, HAPPY))));
  }
  return means;
}

function directMeans(grid: Grid, slot: Slot, skipped: Set<Operation>): Means | undefined {
  if (slot.untried.size > 0) return { way: "run", tests: [...slot.untried] };
  const tried = slot.proofs.filter(({ source, stale }) => source !== "run" && !stale);
  if (slot.property !== STRENGTH) return tried.length > 0 ? undefined : experimentFor(grid, slot, skipped);
  const tests = grid.provers(slot.row).filter((test) =>
    grid.runs.get(test)?.some(({ failed }) => !failed) && !tried.some((it) => it.test === test)
  );
  return tests.length > 0 ? { way: "strength", tests } : undefined;
}

/** When the latest run reached no server, no other command would either. */
function outageIn({ runs, survey }: Grid): Means | undefined {
  const all = [...runs.values()].flat();
  const last = all.reduce((latest, { at }) => at > latest ? at : latest, "");
  const latest = all.filter(({ at }) => at === last);
  const cause = latest.find(({ unreachable }) => unreachable)?.stopped;
  if (!cause || latest.some(({ requests }) => requests.length > 0)) return undefined;
  return blocked(
    `the latest run reached no server: ${cause}`,
    `Start the API, then: ${commandLine(survey.call("run"))}`,
  );
}

function triedInVain({ survey }: Grid, { proofs }: Slot): Hindrance | undefined {
  const { source, detail = "" } = proofs.find(({ stale }) => !stale) ?? {};
  if (!source) return undefined;
  if (source === "run" || source === "strength") {
    return { reason: `it could not be judged: ${detail}`, remedy: "Mend that, and try again." };
  }
  return { reason: detail, remedy: `Once that is mended: ${commandLine(deepenCall(survey, source))}` };
}

function undocumentedRefusal({ row: { operation }, property }: Slot): Hindrance | undefined {
  if (!operation) return undefined;
  const remedy = "Document the refusal in the spec, or write a test that expects it.";
  if (property === AUTH && lacksAuthStatus(operation)) {
    return { reason: "the spec documents neither 401 nor 403", remedy };
  }
  const isListed = operation.responses.some(({ status }) => status === "400" || status === "422");
  return property === BAD_INPUT && !isListed ? { reason: "the spec documents neither 400 nor 422", remedy } : undefined;
}

function unwritten({ row, property }: Slot): Means {
  if (property === CONTRACT && !row.operation) return blocked("the spec has no such operation", "Add it to the spec.");
  if (row.origin === "traffic") {
    return blocked("only recorded traffic calls it", "Make a test of that: entroping freeze --name FLOW");
  }
  const status = property === AUTH ? "401 or 403" : property === BAD_INPUT ? "400 or 422" : "success";
  const remedy = property.startsWith("gate:")
    ? "Write a test that the gate's condition matches."
    : `Write a test that expects ${status}.`;
  return blocked("no test exercises it, and none can be generated", remedy);
}

/** For a property that is judged on a test of the happy path. `happy` is absent once that is no gap. */
function afterTests(grid: Grid, slot: Slot, happy?: Means): Means {
  const { row, property } = slot;
  const isFault = property.startsWith("dependency:");
  const vain = triedInVain(grid, slot);
  if (vain) return { isBlocked: !isFault, ...vain };
  if (isFault && grid.survey.isProtected) {
    return blocked(
      `no fault is injected in ${grid.survey.environment}, which is protected`,
      "Use another environment.",
    );
  }
  if (property === CONTRACT && !row.operation) return unwritten(slot);
  if (happy && !happy.way && happy.isBlocked) return happy;
  if (happy && (property === STRENGTH || !isWriting(row.method))) {
    return {
      isBlocked: false,
      reason: "it waits for a test of the happy path to pass",
      remedy: "Close that gap first.",
    };
  }
  if (property === STRENGTH || (!happy && grid.provers(row).length === 0)) {
    return blocked("no test that calls it passes", "Mend the test, or the API.");
  }
  return isFault
    ? blocked("faults are injected only under read-only tests, and none calls it", `Write ${READ_ONLY_HINT}.`)
    : blocked(
      "no gate checks the contract, and no read-only test calls it without a setup that writes",
      'Add the gate "response matches openapi" to the policy.',
    );
}
