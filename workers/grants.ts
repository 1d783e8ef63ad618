// The one table of what each command and worker may touch. Whatever is not listed is denied.
import {
  AGENTS_FOLDER,
  ENVS_FOLDER,
  FIXTURES_FOLDER,
  LOCK_FILE,
  MOCKS_FOLDER,
  PACKS_FOLDER,
  POLICY_FILE,
  REPORTS_FOLDER,
  stagingPath,
  STATE_FOLDER,
  SYSTEM_AUTHORITIES,
  TESTS_FOLDER,
} from "../core/project/layout.ts";
import { DEEPENING, hurlPrograms, namedPaths, outputPaths } from "./launch.ts";
import type { Launch, ServiceRequest, WorkerRequest } from "./protocol.ts";

/** Paths are from the project root; one that ends in a slash is a folder. What stands in <> is filled in. */
export interface Grant {
  read?: string[];
  write?: string[];
  net?: string[];
  run?: string[];
  env?: boolean;
  sys?: "setPriority"[];
  workers?: ServiceRequest["worker"][];
}

const PROJECT = "./";
const SCRATCH = "<temporary folder>";
const HOST = "<the one host that it is started for>";
const SCOPE = "<its own port, and the hosts in the capture scope or one dependency>";
const NAMED = "<the files named on the command line>";
const OUTPUT = "<what --output names, in the project>";
const HURL = "<hurl and hurlfmt, on PATH or where the policy says>";
export const LOOPBACK = "127.0.0.1";
/** Every worker may read the bundle's folder, because Deno counts loading a chunk by a computed name as reading it. */
const OWN_CODE = import.meta.dirname ? [import.meta.dirname] : [];

/** Loading a policy may cache and pin its remote imports. */
const LOADS_POLICY = { read: [PROJECT], write: [`${STATE_FOLDER}/`, LOCK_FILE], env: true } satisfies Grant;

const GENERATED = [`${TESTS_FOLDER}/`, `${ENVS_FOLDER}/`];

const RUNS_TESTS = {
  ...LOADS_POLICY,
  write: [...LOADS_POLICY.write, `${REPORTS_FOLDER}/`],
  run: ["git"],
  workers: ["hurl", "download"],
} satisfies Grant;

export const COMMAND_GRANTS: Record<string, Grant> = {
  run: { ...RUNS_TESTS, read: [PROJECT, NAMED] },
  report: {
    ...RUNS_TESTS,
    read: [PROJECT, NAMED],
    write: [...RUNS_TESTS.write, OUTPUT],
    workers: ["download"],
  },
  [DEEPENING]: { ...RUNS_TESTS, read: [PROJECT], workers: [...RUNS_TESTS.workers, "proxy"] },
  policy: {
    ...LOADS_POLICY,
    write: [...LOADS_POLICY.write, `${FIXTURES_FOLDER}/`, OUTPUT],
    workers: ["hurl", "download"],
  },
  architect: { ...RUNS_TESTS, write: [...RUNS_TESTS.write, ...GENERATED], workers: [...RUNS_TESTS.workers, "llm"] },
  /** The desktop starts the command that the user gave. */
  watch: { ...LOADS_POLICY, read: [PROJECT, ...SYSTEM_AUTHORITIES], workers: ["proxy", "download", "desktop"] },
  import: { ...LOADS_POLICY, read: [PROJECT, NAMED], workers: ["download"] },
  freeze: {
    ...LOADS_POLICY,
    write: [...RUNS_TESTS.write, ...GENERATED, `${MOCKS_FOLDER}/`],
    workers: ["hurl", "download"],
  },
  map: { read: [PROJECT], write: [`${STATE_FOLDER}/`, `${REPORTS_FOLDER}/`], env: true },
  /** It only draws. The desktop opens the user's editor and clipboard. */
  studio: { env: true, workers: ["engine", "viewer", "desktop"] },
  doctor: { ...LOADS_POLICY, workers: ["hurl", "download"] },
  config: {
    ...LOADS_POLICY,
    read: [PROJECT, NAMED],
    write: [...LOADS_POLICY.write, POLICY_FILE, `${PACKS_FOLDER}/`, `${AGENTS_FOLDER}/`],
    workers: ["hurl", "download"],
  },
  init: {
    read: [PROJECT],
    write: [
      POLICY_FILE,
      ".gitignore",
      `${TESTS_FOLDER}/`,
      `${ENVS_FOLDER}/`,
      `${STATE_FOLDER}/`,
      `${REPORTS_FOLDER}/`,
      ".github/",
    ],
    env: true,
  },
  /** Its project is the folder it makes: inside the temporary folder, or the one that --keep names. */
  demo: {
    read: [PROJECT],
    write: [PROJECT],
    net: [LOOPBACK],
    env: true,
    workers: ["hurl", "engine", "desktop"],
  },
  complete: { read: [PROJECT], env: true },
};

/** For help, the version and unknown commands. */
export const DEFAULT_GRANT: Grant = { env: true };

export const WORKER_GRANTS: Record<WorkerRequest["worker"], Grant> = {
  hurl: { read: [SCRATCH], write: [SCRATCH], net: [LOOPBACK], run: [HURL], sys: ["setPriority"] },
  download: { net: [HOST] },
  llm: { net: [HOST] },
  /** Its libraries read environment variables as they load. */
  proxy: { net: [SCOPE], env: true },
  engine: {
    ...RUNS_TESTS,
    read: [PROJECT, ...SYSTEM_AUTHORITIES],
    write: [...RUNS_TESTS.write, ...GENERATED, `${FIXTURES_FOLDER}/`],
    sys: ["setPriority"],
    workers: [...RUNS_TESTS.workers, "proxy", "llm"],
  },
  viewer: { read: [PROJECT], env: true, workers: ["hurl"] },
};

export function permissionsFor(grant: Grant, launch: Launch, request?: WorkerRequest): Deno.PermissionOptionsObject {
  const { root, scratch } = launch;
  const host = request && "host" in request ? request.host : "";
  const reach = request?.worker !== "proxy"
    ? []
    : request.reach === true || [...request.listensOn.map((port) => `${LOOPBACK}:${port}`), ...request.reach];
  const programs = Object.values(hurlPrograms(request?.worker === "hurl" ? request.program : undefined));
  const place = (path: string) => path === SCRATCH ? scratch : path.startsWith("/") ? path : `${root}/${path}`;
  const withStaging = (path: string) =>
    path === SCRATCH || path.endsWith("/") ? path : [path, stagingPath(path, Deno.pid)];
  // Deno would read an empty list as "everything".
  const only = (items: string[] | undefined) => items?.length ? items : false;
  return {
    read: only([
      ...OWN_CODE,
      ...grant.read?.flatMap((path) => path === NAMED ? namedPaths(launch) : place(path)) ?? [],
    ]),
    write: only(
      grant.write?.flatMap((path) => path === OUTPUT ? outputPaths(launch) : path).flatMap(withStaging).map(place),
    ),
    net: reach === true || only(grant.net?.flatMap((name) => name === HOST ? host : name === SCOPE ? reach : name)),
    run: only(grant.run?.flatMap((name) => name === HURL ? programs : name)),
    env: grant.env ?? false,
    sys: only(grant.sys),
    ffi: false,
    import: false,
  };
}
