// The cells, with all that is known of each: what was seen, and which tests could show more.
import { commandLine } from "../document/wording.ts";
import { auditTraffic } from "../openapi/traffic_audit.ts";
import type { Sighting } from "./ledger.ts";
import { dependenciesOf, HAPPY, propertiesFor, STRENGTH } from "./properties.ts";
import { type Hindrance, Prospects } from "./prospects.ts";
import { NO_SPEC, type Row } from "./rows.ts";
import type { Proof } from "./schema.ts";
import { strengthProofs } from "./strength_proofs.ts";
import type { Survey } from "./survey.ts";

export interface Slot {
  row: Row;
  property: string;
  proofs: Proof[];
  /** The tests that would exercise it, and have not been run as they are now. */
  untried: Set<string>;
  /** What keeps a test of it from getting there. */
  hindrance?: Hindrance;
}

export function verdictOf({ proofs }: Slot): "pass" | "fail" | undefined {
  return (["fail", "pass"] as const).find((wanted) => proofs.some(({ result, stale }) => result === wanted && !stale));
}

export class Grid {
  readonly slots = new Map<Row, Map<string, Slot>>();
  readonly prospects: Prospects;
  /** The runs of tests that still count, in whole. */
  readonly runs: Map<string | undefined, Sighting[]>;

  constructor(readonly survey: Survey) {
    const { rows, stamps, sources, files, spec = NO_SPEC } = survey;
    this.prospects = new Prospects(survey);
    for (const row of rows.documented) this.#slotsOf(row);

    const outdated = new Set<string | undefined>();
    const lesser: [Row, string, Proof][] = [];
    const sightings = survey.ledger.sightings.filter(({ test }) => test === undefined || sources.has(test));
    for (const sighting of sightings) {
      const { source, at, test, row: dataRow } = sighting;
      const change = stamps.changeSince(sighting);
      if (change && source === "run") outdated.add(test);
      for (const { method, path, route, digest, line, passed, others } of sighting.requests) {
        const documented = rows.find(method, path);
        const why = change ?? (rows.digestOf(documented) === digest ? undefined : "the spec's operation has changed");
        if (why && source === "run") outdated.add(test);
        const row = documented ?? (route === undefined ? undefined : rows.stray(method, route));
        if (!row) continue;
        const add = (property: string, result: Proof["result"], detail?: string) => {
          const proof = { result, source, at, test, line, row: dataRow, detail, stale: why };
          if (why) lesser.push([row, property, proof]);
          else this.slot(row, property).proofs.push(proof);
        };
        for (const property of passed) add(property, "pass");
        for (const { property, result, detail } of others) add(property, result, detail);
      }
    }
    this.runs = Map.groupBy(
      sightings.filter((it) => it.source === "run" && !outdated.has(it.test)),
      ({ test }) => test,
    );

    for (const path of sources.keys()) this.#foresee(path);
    for (const [row, proof] of strengthProofs(survey, this.runs)) lesser.push([row, STRENGTH, proof]);
    // These may not bring back a cell that no longer applies.
    for (const [row, property, proof] of lesser) this.slots.get(row)?.get(property)?.proofs.push(proof);
    const foreign = dependenciesOf(survey.policy).flatMap(({ url }) => URL.parse(rows.filled(url))?.host ?? []);
    const traffic = survey.noting(() => auditTraffic(files, spec, rows.routes, foreign));
    for (const { method, path_template } of traffic?.undocumented_routes ?? []) {
      if (!rows.find("GET", path_template) || method !== "HEAD") {
        this.#slotsOf(rows.stray(method, path_template, "traffic"));
      }
    }
  }

  slot(row: Row, property: string): Slot {
    const slots = this.#slotsOf(row);
    const slot = slots.get(property) ?? { row, property, proofs: [], untried: new Set() };
    slots.set(property, slot);
    return slot;
  }

  all(): Slot[] {
    return [...this.slots.values()].flatMap((slots) => [...slots.values()]);
  }

  /** The tests in which the operation has succeeded, as they are now. */
  provers(row: Row): string[] {
    const proofs = this.slot(row, HAPPY).proofs.filter(({ result, stale }) => result === "pass" && !stale);
    return [...new Set(proofs.flatMap(({ test }) => test ?? []))];
  }

  /** A test that has run to its end has shown all that it can. */
  #foresee(path: string): void {
    const runs = this.runs.get(path);
    const stopped = runs?.find((it) => it.stopped)?.stopped;
    if (runs && !stopped) return;
    const { calls, hindrance: own } = this.prospects.of(path);
    const remedy = `Mend that, then: ${commandLine(this.survey.call("run", path))}`;
    const hindrance = own ?? (stopped ? { reason: `${path} did not get that far: ${stopped}`, remedy } : undefined);
    if (own && calls.length === 0 && !this.survey.notes.some(({ message }) => message === own.reason)) {
      this.survey.notes.push({ message: own.reason, hint: own.remedy });
    }
    for (const { row, properties } of calls) {
      this.#slotsOf(row);
      for (const slot of properties.map((property) => this.slot(row, property))) {
        if (hindrance) slot.hindrance ??= hindrance;
        else slot.untried.add(path);
      }
    }
  }

  #slotsOf(row: Row): Map<string, Slot> {
    let slots = this.slots.get(row);
    if (slots) return slots;
    this.slots.set(row, slots = new Map());
    for (const property of propertiesFor(row, this.survey)) this.slot(row, property);
    return slots;
  }
}
