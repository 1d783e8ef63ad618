import * as z from "zod/mini";
import { flag, numeric, oneOf, text } from "../project/yaml_file.ts";
import { hasTokenPrefix } from "../secrets/shapes.ts";

export const ENFORCEMENTS = ["block", "warn", "audit_only"] as const;
export type Enforcement = typeof ENFORCEMENTS[number];

export function about<T extends z.ZodMiniType>(description: string, schema: T): T {
  return schema.check(z.describe(description));
}

export const list = <T extends z.ZodMiniType>(item: T) => z.prefault(z.array(item), []);
const count = (least: number, most: number) => numeric(z.int().check(z.gte(least), z.lte(most)));
const cost = z.optional(numeric(z.number().check(z.gte(0))));
const oneLine = text.check(z.refine((value) => !/\p{Cc}/u.test(value), "must be one line, without control characters"));

/** Text that people also write as a bare number, which editors should then accept. */
const label = z.pipe(z.union([text, z.number()]), z.transform(String));

/** Year first, so that day and month cannot be confused. */
const date = z.pipe(
  z.transform((input) => {
    const [, year, month, day] = /^(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)$/.exec(String(input)) ?? [];
    const isAmbiguous = /^\d{5,7}$/.test(String(input));
    return month && day && !isAmbiguous ? `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}` : input;
  }),
  z.iso.date({ error: ({ input }) => input === undefined ? undefined : "must be a date written as YYYY-MM-DD" }),
);

const gate = z.strictObject({
  id: about("Names the gate in reports, waivers and overrides.", oneLine),
  description: z.optional(text),
  condition: about(
    "Which requests it applies to: true, or clauses such as method == 'POST' and path startswith '/api'.",
    z.union([text, z.literal(true)]),
  ),
  gate: about('One Hurl assert, such as "status < 500", or "response matches openapi".', text),
  enforcement: about("block fails the test, warn is shown, audit_only appears in reports alone.", oneOf(ENFORCEMENTS)),
  final: about("Whether importing policies are forbidden to replace it.", z.prefault(flag, false)),
});

export const agentSchema = z.strictObject({
  source: about("The persona: a Markdown file in the project.", text),
  model: oneLine.check(z.refine((model) => !hasTokenPrefix(model), "looks like an API key; name a model instead")),
  temperature: z.prefault(numeric(z.number().check(z.gte(0), z.lte(2))), 0),
  max_tokens: about("The longest reply.", z.optional(count(1, 100_000_000))),
  context_tokens: about("How much the model holds, prompt and reply together.", z.optional(count(1024, 100_000_000))),
  timeout: about("Milliseconds allowed for one reply.", z.prefault(count(1, 86_400_000), 600_000)),
  api_base: z.optional(
    z.string().check(z.regex(/^https?:\/\/[^\s@?#]+$/, "must be an http(s) URL with no user, query or fragment")),
  ),
  api_key_env: z.optional(z.string().check(z.regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable"))),
  input_cost_per_1m_tokens_usd: cost,
  output_cost_per_1m_tokens_usd: cost,
});
const agent = z.optional(agentSchema);

const waiver = z.strictObject({
  test: about("The test's path from the project root.", text),
  rule_id: about("The gate's id.", text),
  issue_id: label,
  expires: about("The last day on which the waiver applies.", date),
  reason: text,
});

const ready = z.strictObject({
  url: about("Asked until it answers with a status below 400. It may use {{variables}}.", text),
  timeout: about("Milliseconds to wait.", z.prefault(count(1, 86_400_000), 30_000)),
});

const connection = z.partial(z.strictObject({
  hurl: about("The Hurl program: a path from the project root, or a name on PATH.", oneLine),
  ca_file: about("A PEM file of the certificate authorities to trust.", text),
  client_cert: about("A PEM file with the client's certificate, and perhaps its key.", text),
  client_key: about("A PEM file with that certificate's key, without a passphrase.", text),
  proxy: about("The proxy for every request, such as http://user:{{proxy_password}}@proxy:3128.", text),
  no_proxy: about("Hosts that are reached directly, with commas between them.", text),
}));

const settings = z.strictObject({
  timeout: about("Milliseconds allowed for one attempt at one file.", z.prefault(count(1, 86_400_000), 30_000)),
  parallel_workers: about("Files run at once under --parallel.", z.prefault(count(1, 256), 4)),
  retry: about("Further attempts at a file that does not pass.", z.prefault(count(0, 100), 0)),
  follow_redirects: about("A request that expects a 3xx still sees it.", z.prefault(flag, false)),
  protected_environments: about(
    "Where a test that writes needs a safety label.",
    z.prefault(z.array(text), ["prod", "production", "protected"]),
  ),
  ready: about("A run waits for this before its first test.", z.optional(ready)),
  connection: about("How Hurl is started and reaches the API.", z.prefault(connection, {})),
  env_defaults: about(
    "Variables that environment files, the shell and --variable override.",
    z.prefault(z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])), {}),
  ),
});

const openapi = z.strictObject({
  values: about(
    "What generated tests send, by the name of a parameter or field, or by OPERATION_ID.NAME. Text may use {{variables}}.",
    z.prefault(z.record(z.string(), z.unknown()), {}),
  ),
  headers: about(
    "Sent with every request, such as credentials that the spec does not declare. They may use {{variables}}.",
    z.prefault(z.record(z.string().check(z.regex(/^[\w-]+$/, "must be a header's name")), oneLine), {}),
  ),
  skip: about(
    "Operations that generated tests never call: ids, paths, or a method and a path. * is any text.",
    list(text),
  ),
});

const capture = z.strictObject({
  body_kilobytes: about("How much of each body is stored.", z.prefault(count(1, 16_384), 256)),
  keep_exchanges: about("Past this many, the oldest are dropped.", z.prefault(count(1, 100_000_000), 1_000_000)),
  keep_megabytes: about("Past this size, the oldest are dropped.", z.prefault(count(1, 1_000_000), 4096)),
});

const FAULTS = ["500", "delay", "reset"] as const;

const faults = z.strictObject({
  url: about("Where the dependency is: an http(s) origin. It may use {{variables}}.", text),
  port: about("The port of 127.0.0.1 on which the API reaches it through Entroping.", count(1, 65_535)),
  operations: about(
    "The ids of the operations that call it.",
    z.array(text).check(z.minLength(1, "must not be empty")),
  ),
  inject: about(
    "The faults to try.",
    z.prefault(z.array(z.union([oneOf(FAULTS), z.literal(500)])).check(z.minLength(1, "must not be empty")), [
      ...FAULTS,
    ]),
  ),
  delay: about("Milliseconds for which the delay holds a call.", z.prefault(count(1, 600_000), 2000)),
});

const dependency = z.strictObject({
  name: text,
  spec: z.optional(text),
  faults: about("Lets report evidence --deepen make it fail.", z.optional(faults)),
});

export const policySchema = z.strictObject({
  project: oneLine,
  version: z.optional(label),
  description: z.optional(text),
  sources: z.optional(
    z.partial(z.strictObject({ spec: text, stories: text, traffic: text, graph: text, types: text })),
  ),
  dependencies: list(dependency),
  imports: about("Policies whose gates come before these: paths from this file, or http(s) URLs.", list(text)),
  agents: z.prefault(z.strictObject({ builder: agent, auditor: agent, breaker: agent }), {}),
  gate_groups: about(
    "Named sets of gates. A group applies once gates lists it.",
    z.prefault(
      z.record(z.string(), z.strictObject({ description: z.optional(text), groups: list(text), gates: list(gate) })),
      {},
    ),
  ),
  gates: list(z.union([gate, z.strictObject({ group: text })])),
  ignore_failures: about("Waivers: one gate, in one test, until a date.", list(waiver)),
  redaction: z.prefault(
    z.strictObject({ names: about("Further variables, headers and fields whose values are secret.", list(text)) }),
    {},
  ),
  openapi: about("Overrides for the tests that are generated from sources.spec.", z.prefault(openapi, {})),
  capture: about("Limits on recorded traffic.", z.prefault(capture, {})),
  settings: z.prefault(settings, {}),
});

/** Only an import's gates and secret names are inherited, so it need not name a project. */
export const importSchema = z.partial(policySchema, { project: true });

export type PolicyDocument = z.output<typeof policySchema>;
export type ImportDocument = z.output<typeof importSchema>;
export type AgentSettings = z.output<typeof agentSchema>;
export type FaultSettings = z.output<typeof faults>;
export type GateRule = z.output<typeof gate>;
export type Waiver = z.output<typeof waiver> & { line: number };
export type Settings = z.output<typeof settings>;
