// Reports about recorded traffic that hold counts, and no value.
import { type Block, fields, paragraph, section } from "../document/blocks.ts";
import { counted, grouped, moment } from "../document/wording.ts";
import { byteLengthOf, checksumOf } from "../platform/checksum.ts";
import type { TrafficStore } from "../platform/traffic_store.ts";
import { renderJson } from "../reports/json.ts";
import type { ApprovalManifest, CaptureSummary } from "../reports/schemas/traffic.ts";
import type { Exchange } from "./exchange.ts";
import type { Selected } from "./selection.ts";

type Place = "header" | "query" | "body" | "body_summary";

class Tally {
  readonly #counts = new Map<string, number>();

  add(label: string, count = 1): void {
    if (count > 0) this.#counts.set(label, (this.#counts.get(label) ?? 0) + count);
  }

  get entries(): { label: string; count: number }[] {
    return [...this.#counts].map(([label, count]) => ({ label, count })).sort((a, b) =>
      b.count - a.count || a.label.localeCompare(b.label)
    );
  }
}

function tallied(labels: string[]): Tally["entries"] {
  const tally = new Tally();
  for (const label of labels) tally.add(label);
  return tally.entries;
}

/** What was masked, or kept as a size only, by place and kind. */
class Redactions {
  readonly #places: Record<Place, Tally> = {
    header: new Tally(),
    query: new Tally(),
    body: new Tally(),
    body_summary: new Tally(),
  };
  #records = 0;
  #responses = 0;

  add({ request, response }: Exchange): this {
    const masksIn = (text: string) => text.includes("[REDACTED") ? text.split("[REDACTED").length - 1 : 0;
    const { header, query, body: inBody, body_summary: summary } = this.#places;
    this.#records++;
    this.#responses += Number(response !== null);
    query.add("URL", masksIn(request.url));
    for (const [side, message] of [["request", request], ["response", response]] as const) {
      for (const [name, value] of message?.headers ?? []) {
        header.add(
          `${side} ${/^(?:authorization|(?:set-)?cookie)$/i.test(name) ? name.toLowerCase() : "other header"}`,
          masksIn(value),
        );
      }
      const body = message?.body;
      if (body?.text === null) {
        summary.add(
          `${side} ${body.content_type?.startsWith("multipart/") ? "multipart" : "binary or undecodable"}, size only`,
        );
      } else if (body) {
        inBody.add(`${side} ${/json|xml|form/.exec(body.content_type ?? "")?.[0] ?? "text"} body`, masksIn(body.text));
      }
      if (body?.text && body.truncated) summary.add(`${side} truncated`);
    }
    return this;
  }

  get categories(): Tally["entries"] {
    return Object.values(this.#places).flatMap(({ entries }) => entries);
  }

  /** The store holds no exchange that is not redacted. */
  toJSON(): ApprovalManifest["redaction"] {
    const listed = (place: Place) =>
      this.#places[place].entries.map(({ label, count }) => ({ category: label, count }));
    const total = this.#records;
    return {
      total_records: total,
      redacted_records: total,
      unredacted_records: 0,
      low_confidence_records: 0,
      request_count: total,
      response_count: this.#responses,
      header_categories: listed("header"),
      query_categories: listed("query"),
      body_categories: listed("body"),
      body_summary_categories: listed("body_summary"),
    };
  }
}

function countTable(title: string, entries: Tally["entries"]): Block[] {
  return section(
    title,
    entries.length > 0
      ? [{
        kind: "table",
        columns: ["", "count"],
        rows: entries.map(({ label, count }) => ({ cells: [label, grouped(count)] })),
      }]
      : [],
  );
}

export function redactionDocument(store: TrafficStore, selected: Selected[]): Block[] {
  const redactions = new Redactions();
  for (const exchange of store.exchanges(selected.flatMap(({ rows }) => rows.map(({ id }) => id)))) {
    redactions.add(exchange);
  }
  return [
    paragraph(
      `${counted(redactions.toJSON().total_records, "exchange")} in ${
        counted(selected.length, "session")
      }, all redacted before they were stored.`,
    ),
    ...countTable("Masked values, and bodies that were not kept whole", redactions.categories),
  ];
}

export function captureSummary(store: TrafficStore, selected: Selected[]): CaptureSummary {
  const countsOf = (some: Selected[], redactions: Redactions) => {
    const rows = some.flatMap(({ rows }) => rows);
    return {
      methods: tallied(rows.map(({ method }) => method)),
      hosts: tallied(rows.map(({ host }) => host)),
      dependency_targets: tallied(
        some.flatMap(({ rows, primaryHost }) => rows.flatMap(({ host }) => host === primaryHost ? [] : host)),
      ),
      status_families: tallied(
        rows.map(({ status_code }) => status_code ? `${Math.floor(status_code / 100)}xx` : "no response"),
      ),
      redaction_categories: redactions.categories,
    };
  };
  const overall = new Redactions();
  const sessions = selected.map((one, at) => {
    const { session: { name, started_at, ended_at, record_count }, primaryHost, rows } = one;
    const redactions = new Redactions();
    for (const exchange of store.exchanges(rows.map(({ id }) => id))) {
      for (const tally of [redactions, overall]) tally.add(exchange);
    }
    return {
      id: `session-${String(at + 1).padStart(3, "0")}`,
      name,
      started_at,
      ended_at,
      record_count,
      primary_host: primaryHost,
      ...countsOf([one], redactions),
    };
  });
  const { total_records, redacted_records, unredacted_records } = overall.toJSON();
  const summary = { total_records, total_sessions: sessions.length, redacted_records, unredacted_records };
  return { schema_version: "entroping.capture-summary.v1", summary, ...countsOf(selected, overall), sessions };
}

export function captureSummaryDocument(report: CaptureSummary): Block[] {
  const rows = report.sessions.map((it) => ({
    cells: [it.name, moment(it.started_at), grouped(it.record_count), it.primary_host],
  }));
  return [
    fields([["exchanges", grouped(report.summary.total_records)]]),
    ...section("Sessions", [{ kind: "table", columns: ["name", "started", "exchanges", "host"], rows }]),
    ...countTable("Hosts", report.hosts),
    ...countTable("Dependencies", report.dependency_targets),
    ...countTable("Methods", report.methods),
    ...countTable("Statuses", report.status_families),
    ...countTable("Redactions", report.redaction_categories),
  ];
}

/** Takes in the exchanges that a set of files is made from, and then vouches for those files without quoting them. */
export class Approval {
  readonly redactions = new Redactions();
  readonly #fingerprints: string[] = [];

  constructor(private workflow: ApprovalManifest["workflow"], private sessionName: string) {}

  add(exchange: Exchange): void {
    const sorted = (_: string, value: unknown) =>
      value?.constructor === Object
        ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a < b ? -1 : 1))
        : value;
    this.#fingerprints.push(checksumOf(JSON.stringify(exchange, sorted), "whole"));
    this.redactions.add(exchange);
  }

  render(
    kind: ApprovalManifest["artifacts"][number]["kind"],
    files: [path: string, content: string | Uint8Array][],
  ): string {
    const { workflow, sessionName, redactions } = this;
    const session_id = checksumOf([sessionName, ...this.#fingerprints].join("\n"), "whole");
    const manifest: ApprovalManifest = {
      schema_version: "entroping.traffic-artifact-approval.v1",
      workflow,
      source: {
        session_name: sessionName,
        session_id,
        record_count: this.#fingerprints.length,
        record_fingerprints: this.#fingerprints,
      },
      redaction: redactions.toJSON(),
      artifacts: files.map(([path, content]) => ({
        kind,
        path,
        size_bytes: byteLengthOf(content),
        sha256: checksumOf(content, "whole"),
      })),
    };
    return renderJson(manifest);
  }
}
