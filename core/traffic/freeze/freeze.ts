// Plans what freezing a session would write.
import { someOf } from "../../document/wording.ts";
import { firstRejected } from "../../hurl/validity.ts";
import { checksumOf } from "../../platform/checksum.ts";
import type { ProjectFiles } from "../../platform/project_files.ts";
import type { TrafficStore } from "../../platform/traffic_store.ts";
import { policyOf } from "../../policy/load.ts";
import { ProblemError } from "../../problems/problem.ts";
import { applyChanges, type Change, changeFor, GENERATED_SIZE_LIMIT } from "../../project/generated.ts";
import { APPROVALS_FOLDER, ENVS_FOLDER, GENERATED_FOLDER, MOCKS_FOLDER } from "../../project/layout.ts";
import { renderJson } from "../../reports/json.ts";
import { hurlProgramOf } from "../../run/connection.ts";
import type { RunPorts } from "../../run/run.ts";
import { isWriting } from "../../suite/safety.ts";
import { TEST_SIZE_LIMIT } from "../../suite/test_file.ts";
import type { Exchange, ExchangeRow } from "../exchange.ts";
import { isSafeName, unsafeName } from "../name.ts";
import { commonest, isHost, openTraffic, type Selected, selectTraffic, type TrafficRequest } from "../selection.ts";
import { Approval } from "../summaries.ts";
import { compileFlow, printEntry } from "./flow.ts";
import { mappingsFor } from "./mocks.ts";
import { verifyFlow, type VerifyRequest } from "./verify.ts";

export interface FreezeRequest extends TrafficRequest, VerifyRequest {
  name: string;
  golden?: boolean;
  mock?: string;
  verify?: boolean;
}

export interface FreezePlan {
  session: string;
  rows: ExchangeRow[];
  /** The files for the user to keep, whether or not they need a change. */
  paths: string[];
  changes: Change[];
  approval: [path: string, text: string];
  redactions: { label: string; count: number }[];
  warnings: string[];
  variables: string[];
  /** The queries whose values moved in the replay. */
  loosened?: string[];
}

export async function planFreeze(request: FreezeRequest, ports: RunPorts): Promise<FreezePlan> {
  const name = request.name.replace(/\.hurl$/i, "");
  if (!isSafeName(name) || name.includes("..")) throw unsafeName(request.name, "flow");
  using store = openTraffic(ports.files);
  const [selected] = selectTraffic(store, request, "latest");
  return request.mock === undefined
    ? await planTest(store, selected, { ...request, name }, ports)
    : planMocks(store, selected, name, request.mock, ports);
}

export function writeFreeze(files: ProjectFiles, { changes, approval }: FreezePlan): void {
  applyChanges(files, changes);
  files.write([approval]);
}

function* approved(store: TrafficStore, rows: ExchangeRow[], approval: Approval): Generator<Exchange> {
  for (const exchange of store.exchanges(rows.map(({ id }) => id))) {
    approval.add(exchange);
    yield exchange;
  }
}

async function planTest(
  store: TrafficStore,
  { session, primaryHost, rows: all }: Selected,
  request: FreezeRequest,
  ports: RunPorts,
): Promise<FreezePlan> {
  const { files } = ports;
  const { name, golden = false } = request;
  const policy = await policyOf(ports);
  const host = all.some((row) => row.host === primaryHost) ? primaryHost : commonest(all.map(({ host }) => host));
  const rows = all.filter((row) => row.host === host);
  const others = [...new Set(all.map(({ host }) => host))].filter((other) => other !== host);
  const [first] = store.exchanges(rows.map(({ id }) => id));
  const origin = /^\w+:\/\/[^/]*/.exec(first?.request.url ?? "")?.[0] ?? "";
  const prefix = session.target?.startsWith(origin) ? session.target.slice(origin.length) : "";
  const baseUrl = origin + (rows.every(({ path }) => `${path}/`.startsWith(`${prefix}/`)) ? prefix : "");
  const approval = new Approval("freeze-hurl", session.name);
  const writes = rows.some(({ method }) => isWriting(method));
  const flow = compileFlow(approved(store, rows, approval), { baseUrl, golden, writes });
  const omissions = flow.entries.flatMap(({ route, omission }) =>
    omission ? `${route} is left out, since ${omission}` : []
  );
  if (omissions.length === flow.entries.length) {
    throw new ProblemError({ message: `nothing in session ${session.name} can be replayed: ${omissions[0]}` });
  }
  const loosened = request.verify
    ? (await verifyFlow(flow, baseUrl, request, policy, ports)).map(({ query }) => query)
    : undefined;

  const metadata = {
    source: "traffic",
    tags: "traffic,freeze",
    session: session.name,
    target: baseUrl,
    role: "target",
    captured_at: rows[0]?.captured_at,
  };
  const head = Object.entries(metadata).map(([key, value]) => `# entroping: ${key}=${value}\n`).join("");
  // Taken out of the flow, so that a long one is not held twice.
  const pieces = [head, ...flow.entries.splice(0).map(printEntry)];
  const text = pieces.join("\n");
  if (text.length > GENERATED_SIZE_LIMIT) {
    throw new ProblemError({ message: "the test would be larger than 256 MB", hint: "Narrow it with the filters." });
  }
  const rejection = await firstRejected(ports.hurl(hurlProgramOf(files, policy)), pieces);
  if (rejection) {
    throw new ProblemError({
      message: `hurlfmt rejects ${pieces[rejection.at]?.split("\n", 1)}, so nothing was written: ${rejection.detail}`,
      hint: "This is a fault in Entroping. Leave that request out with --exclude-path.",
    });
  }
  const example = [
    `# What ${name} needs. Copy to local.env, which git ignores, then: entroping run --env local`,
    `base_url=${baseUrl}`,
    ...flow.variables.map((it) => `${it}=`),
    "",
  ];
  const test = { path: `${GENERATED_FOLDER}/${name}.hurl`, text };
  const wanted = [test, { path: `${ENVS_FOLDER}/${name}.env.example`, text: example.join("\n") }];
  const changes = wanted.flatMap((file) => changeFor(files, file));
  const written = changes.find(({ path }) => path === test.path)?.after ?? files.read(test.path, GENERATED_SIZE_LIMIT);
  const warnings = [
    ...new Set(omissions),
    ...others.length > 0
      ? [`calls to ${someOf(others, 3)} are not part of the test; --mock HOST turns them into mocks`]
      : [],
    ...text.length > TEST_SIZE_LIMIT ? ["the test is larger than a run reads; narrow it with the filters"] : [],
  ];
  const { variables } = flow;
  const manifest = approval.render("hurl", [[test.path, written]]);
  return {
    session: session.name,
    rows,
    paths: wanted.map(({ path }) => path),
    changes,
    approval: [`${APPROVALS_FOLDER}/freeze-${name}.json`, manifest],
    redactions: approval.redactions.categories,
    warnings,
    variables,
    loosened,
  };
}

function planMocks(
  store: TrafficStore,
  { session, rows: all }: Selected,
  name: string,
  service: string,
  { files }: RunPorts,
): FreezePlan {
  const hosts = [...new Set(all.map(({ host }) => host))];
  const matching = hosts.filter((host) =>
    isHost(host, service) || (/[a-z]/i.test(service) && host.split(/[.:]/)[0] === service.toLowerCase())
  );
  if (matching.length !== 1) {
    const message = matching.length === 0
      ? `session ${session.name} has no call to ${service}`
      : `${service} may be any of ${someOf(matching, 5)}`;
    throw new ProblemError({ message, hint: `Give one of: ${someOf(matching.length > 0 ? matching : hosts, 10)}` });
  }
  const rows = all.filter(({ host }) => host === matching[0]);
  const approval = new Approval("freeze-wiremock", session.name);
  const { mappings, omitted } = mappingsFor(approved(store, rows, approval), name);
  if (mappings.length === 0) throw new ProblemError({ message: `no call to ${service} can be mocked: ${omitted[0]}` });
  const label = service.toLowerCase().replace(/[^\w.-]+/g, "_");
  const folder = `${MOCKS_FOLDER}/${label}`;
  const texts = mappings.map((
    mapping,
    at,
  ): [string, string] => [`${folder}/${name}-${String(at + 1).padStart(3, "0")}.json`, sealed(mapping)]);
  const present = new Set(
    files.list(folder).filter((it) => it.name.replace(/-\d{3,}\.json$/, "") === name).map((it) =>
      `${folder}/${it.name}`
    ),
  );
  const changeOf = (path: string, after?: string): Change[] => {
    const before = present.has(path) ? files.read(path, 4 * TEST_SIZE_LIMIT) : undefined;
    const kind = before === undefined
      ? "new"
      : !isSealed(before)
      ? "edited"
      : after === undefined
      ? "obsolete"
      : "updated";
    return before === after ? [] : [{ path, kind, before, after, isStale: true, fixtures: [] }];
  };
  const paths = texts.map(([path]) => path);
  // A mapping that is left over from an earlier freeze would still answer.
  const changes = [
    ...texts.flatMap(([path, text]) => changeOf(path, text)),
    ...[...present.difference(new Set(paths))].flatMap((path) => changeOf(path)),
  ];
  const manifest = approval.render("wiremock", texts);
  return {
    session: session.name,
    rows,
    paths,
    changes,
    approval: [`${APPROVALS_FOLDER}/freeze-${name}-mock-${label}.json`, manifest],
    redactions: approval.redactions.categories,
    warnings: [...new Set(omitted)],
    variables: [],
  };
}

/** JSON has no comments, so the checksum goes where WireMock keeps notes. */
function sealed(mapping: object): string {
  return renderJson({ ...mapping, metadata: { checksum: checksumOf(JSON.stringify(mapping)) } });
}

function isSealed(text: string): boolean {
  try {
    const { metadata, ...mapping } = JSON.parse(text);
    return metadata.checksum === checksumOf(JSON.stringify(mapping));
  } catch {
    return false;
  }
}
