// The recorded hosts and routes. Every label came from the wire, and stays text in each format.
import { type Block, code, paragraph, section, toned } from "../document/blocks.ts";
import { visible } from "../document/visible.ts";
import { clipped, counted, elapsed, grouped } from "../document/wording.ts";
import type { ExchangeRow } from "./exchange.ts";
import type { Selected } from "./selection.ts";

export interface Usage {
  calls: number;
  /** A status of 400 or more, or no answer. */
  failures: number;
  /** In milliseconds. */
  p50: number;
  p95: number;
  p99: number;
}

export interface Route extends Usage {
  method: string;
  path: string;
}

export interface HostUsage extends Usage {
  host: string;
  isTarget: boolean;
  /** The most called first. */
  routes: Route[];
}

const IDENTIFIER =
  /^(?:-?\d+|[\da-f-]{36}|(?=.*\d)[\da-f]{12,}|(?=(?:.*\d){2})(?=.*[a-z])[\w-]{16,}|[a-z]{2,5}_(?=.*\d)[a-z\d]{8,}|.*\[REDACTED.*|.+(?:@|%40).+)$/i;
/** More different segments than this in one place are values, whatever they look like. */
const MOST_NAMES = 40;
const ROUTES_DRAWN = 12;
const LABEL_LENGTH = 90;

/** Targets first. */
export function mapOf(selected: Selected[]): HostUsage[] {
  const targets = new Set(selected.map(({ primaryHost }) => primaryHost));
  return [...Map.groupBy(selected.flatMap(({ rows }) => rows), ({ host }) => host)].map(([host, rows]) => {
    const templateOf = templatesFor(rows);
    const routes = [...Map.groupBy(rows, ({ method, path }) => `${templateOf(path)} ${method}`).values()]
      .map((calls) => ({ method: calls[0]?.method ?? "", path: templateOf(calls[0]?.path ?? ""), ...usageOf(calls) }));
    return {
      host,
      isTarget: targets.has(host),
      ...usageOf(rows),
      routes: routes.sort((a, b) => b.calls - a.calls || a.path.localeCompare(b.path)),
    };
  }).sort((a, b) => Number(b.isTarget) - Number(a.isTarget) || b.calls - a.calls);
}

export function templatesFor(rows: Pick<ExchangeRow, "path">[]): (path: string) => string {
  const split = new Map(
    [...new Set(rows.map(({ path }) => path))].map((path) => [
      path,
      path.split("/").map((it) => IDENTIFIER.test(it) ? "{id}" : it),
    ]),
  );
  for (let depth = 2, groups = [[...split.values()]]; groups.length > 0; depth++) {
    groups = groups.flatMap((
      paths,
    ) => [...Map.groupBy(paths.filter(({ length }) => length > depth), (it) => it[depth - 1]).values()]);
    for (const paths of groups) {
      if (new Set(paths.map((it) => it[depth])).size > MOST_NAMES) {
        for (const segments of paths) segments[depth] &&= "{id}";
      }
    }
  }
  const templates = new Map([...split].map(([path, segments]) => [path, segments.join("/")]));
  return (path) => templates.get(path) ?? path;
}

export function hasFailed({ status_code }: ExchangeRow): boolean {
  return (status_code ?? 500) >= 400;
}

function usageOf(rows: ExchangeRow[]): Usage {
  const times = Float64Array.from(rows.flatMap(({ duration_ms }) => duration_ms ?? [])).sort();
  const at = (share: number) => times[Math.ceil(times.length * share) - 1] ?? 0;
  return { calls: rows.length, failures: rows.filter(hasFailed).length, p50: at(0.5), p95: at(0.95), p99: at(0.99) };
}

function usageText({ calls, failures, p50, p95 }: Usage): string {
  return `${counted(calls, "call")}${failures > 0 ? `, ${grouped(failures)} failed` : ""} · p50 ${elapsed(p50)} · p95 ${
    elapsed(p95)
  }`;
}

function routeTable(routes: Route[]): Block {
  const rows = routes.map(({ method, path, calls, failures, p50, p95, p99 }) => ({
    cells: [
      code(`${method} ${path}`),
      grouped(calls),
      failures > 0 ? toned("bad", grouped(failures)) : "0",
      ...[p50, p95, p99].map(elapsed),
    ],
  }));
  return { kind: "table", columns: ["route", "calls", "failed", "p50", "p95", "p99"], rows };
}

export function mapDocument(hosts: HostUsage[]): Block[] {
  return hosts.flatMap((host) =>
    section(`${host.host} (${host.isTarget ? "target" : "dependency"})`, [
      paragraph(toned("muted", usageText(host))),
      routeTable(host.routes),
    ])
  );
}

interface Graph {
  nodes: { id: string; lines: string[]; kind: "client" | "host" | "route" | "failing" }[];
  edges: [from: string, to: string][];
}

function graphOf(hosts: HostUsage[]): Graph {
  const graph: Graph = { nodes: [{ id: "client", lines: ["client"], kind: "client" }], edges: [] };
  const add = (from: string, kind: Graph["nodes"][number]["kind"], ...lines: string[]) => {
    const id = `n${graph.nodes.length}`;
    graph.nodes.push({
      id,
      kind,
      lines: lines.map((line) => visible(clipped(line, LABEL_LENGTH))),
    });
    graph.edges.push([from, id]);
    return id;
  };
  for (const host of hosts) {
    const id = add("client", "host", host.host + (host.isTarget ? " (target)" : ""), usageText(host));
    const drawn = host.routes.toSorted((a, b) => Number(b.failures > 0) - Number(a.failures > 0)).slice(
      0,
      ROUTES_DRAWN,
    );
    for (const route of drawn) {
      add(id, route.failures > 0 ? "failing" : "route", `${route.method} ${route.path}`, usageText(route));
    }
    if (drawn.length < host.routes.length) add(id, "route", counted(host.routes.length - drawn.length, "more route"));
  }
  return graph;
}

export function mermaidOf(hosts: HostUsage[]): string {
  const { nodes, edges } = graphOf(hosts);
  const text = (line: string) => line.replace(/[^\p{L}\p{N} /.,·…-]/gu, (character) => `#${character.codePointAt(0)};`);
  return [
    "flowchart LR",
    ...nodes.map(({ id, lines, kind }) =>
      `  ${id}["${lines.map(text).join("<br>")}"]${kind === "failing" ? ":::failing" : ""}`
    ),
    ...edges.map(([from, to]) => `  ${from} --> ${to}`),
    "  classDef failing stroke:#cf222e,stroke-width:2px",
    "",
  ].join("\n");
}

const FILLS = { client: "#eaeef2", host: "#ddf4ff", route: "#ffffff", failing: "#ffebe9" };

export function dotOf(hosts: HostUsage[]): string {
  const { nodes, edges } = graphOf(hosts);
  const text = (line: string) => line.replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;");
  // Graphviz without the font guesses a label's width too low.
  const widthOf = (lines: string[]) => (0.4 + Math.max(...lines.map(({ length }) => length)) * 0.088).toFixed(2);
  return [
    "digraph traffic {",
    '  graph [rankdir=LR, nodesep=0.12, ranksep=0.7, pad=0.2]; edge [color="#8c959f", arrowsize=0.7, headport=w];',
    '  node [shape=box, style="rounded,filled", color="#8c959f", fontname="DejaVu Sans", fontsize=11];',
    ...nodes.map(({ id, lines, kind }) =>
      `  ${id} [label="${lines.map(text).join("\\n")}", fillcolor="${FILLS[kind]}", width=${widthOf(lines)}];`
    ),
    ...edges.map(([from, to]) => `  ${from} -> ${to};`),
    "}",
    "",
  ].join("\n");
}
