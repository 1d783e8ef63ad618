// Whether a pack is whole, says the truth about itself, and does what its fixtures expect.
import { posix } from "node:path";
import * as z from "zod/mini";
import { counted, someOf } from "../../document/wording.ts";
import type { HurlRunner } from "../../hurl/runner.ts";
import { type Problem, ProblemError } from "../../problems/problem.ts";
import { didYouMean } from "../../problems/suggest.ts";
import { FIXTURES_FOLDER, PACKS_FOLDER } from "../../project/layout.ts";
import { parseYamlFile, type YamlFile } from "../../project/yaml_file.ts";
import { verifyGates } from "../../replay/verify_gates.ts";
import { redactProblem } from "../../secrets/problems.ts";
import { Redactor } from "../../secrets/redactor.ts";
import { FIXTURE_SIZE_LIMIT, isFixtureName, readFixtures } from "../fixtures/read.ts";
import { type FixtureResults, testFixtures } from "../fixtures/test.ts";
import type { Gate } from "../gate.ts";
import { loadImport, type PolicySource } from "../load.ts";
import { policySchema } from "../schema.ts";
import {
  CONSUMER_EXAMPLE,
  MANIFEST,
  manifestSchema,
  type Pack,
  type PackRequest,
  packSource,
  pathInPack,
  readPack,
  textIn,
} from "./pack.ts";

const CHECKS = ["source-boundary", "manifest-entrypoint-gates", "consumer-example", "local-only", "fixtures"] as const;
const status = z.enum(["pass", "fail"]);

export const packSelfTestSchema = z.strictObject({
  schema_version: z.literal("entroping.policy-pack-self-test.v1"),
  artifact_type: z.literal("policy-pack-verification"),
  status,
  pack_path: z.string(),
  pack_id: z.nullable(z.string()),
  entrypoint: z.nullable(z.string()),
  gate_ids: z.array(z.string()),
  final_gate_ids: z.array(z.string()),
  checks: z.array(z.strictObject({ id: z.enum(CHECKS), status, message: z.string() })),
});

type Report = z.output<typeof packSelfTestSchema>;

export interface PackTest {
  report: Report;
  problems: Problem[];
  fixtures?: FixtureResults;
  /** Present when every check passed. */
  sound?: { pack: Pack; entrypoint: string; gates: Gate[] };
}

/** A check that an earlier failure keeps from running fails too, and says so. */
export async function testPack(request: PackRequest, hurl: HurlRunner): Promise<PackTest> {
  const checks: Report["checks"] = [];
  const problems: Problem[] = [];
  const check = async (id: typeof CHECKS[number], act: undefined | (() => string | Promise<string>)) => {
    try {
      checks.push({
        id,
        status: act ? "pass" : "fail",
        message: await act?.() ?? "not checked: an earlier check failed",
      });
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      const own = error.problems.map((problem) =>
        redactProblem(new Redactor(), { ...problem, file: problem.file && posix.join(request.pack, problem.file) })
      );
      problems.push(...own);
      checks.push({ id, status: "fail", message: new ProblemError(own).message });
    }
  };
  const found: { pack?: Pack; id?: string; entrypoint?: string; gates?: Gate[]; fixtures?: FixtureResults } = {};
  const remote = new Set<string>();

  await check("source-boundary", () => {
    found.pack = readPack(request);
    for (const name of [MANIFEST, "README.md", CONSUMER_EXAMPLE]) textIn(found.pack, name);
    return `${counted(found.pack.files.size, "file")}, and no link`;
  });
  const pack = problems.length === 0 ? found.pack : undefined;
  const source = pack && packSource(pack, (url) => remote.add(url));
  await check(
    "manifest-entrypoint-gates",
    pack && source && (async () => {
      const manifest = parseYamlFile(textIn(pack, MANIFEST), MANIFEST, manifestSchema);
      found.id = manifest.value.id;
      found.entrypoint = pathInPack(manifest.value.entrypoint);
      const { gates } = await loadImport(found.entrypoint, source);
      await verifyGates(hurl, gates);
      found.gates = gates;
      const untruths = untruthsIn(manifest, gates, pack);
      if (untruths.length > 0) throw new ProblemError(untruths);
      return `the manifest lists the ${counted(gates.length, "gate")} that ${found.entrypoint} loads`;
    }),
  );
  const { entrypoint = "", gates } = found;
  await check("consumer-example", gates && source && (() => checkExample(source, entrypoint)));
  await check(
    "local-only",
    gates && (() => {
      if (remote.size === 0) return "nothing is fetched";
      throw new ProblemError({ message: `the pack imports ${someOf([...remote], 3)}`, hint: "Copy it into the pack." });
    }),
  );
  const paths = [...pack?.files.keys() ?? []].filter((it) => it.startsWith(`${FIXTURES_FOLDER}/`) && isFixtureName(it));
  if (pack && paths.length > 0) {
    await check(
      "fixtures",
      gates && (async () => {
        const fixtures = readFixtures(paths, (path) => textIn(pack, path, FIXTURE_SIZE_LIMIT));
        found.fixtures = await testFixtures({ gates, hurl, variables: new Map(), secretNames: [] }, fixtures);
        const moved = found.fixtures.mismatches.map(({ path }) => path);
        if (moved.length === 0) return `${counted(paths.length, "fixture")} matched`;
        const hint = `See want and got with: entroping config test-policy-pack --pack ${request.pack}`;
        throw new ProblemError({ message: `${someOf(moved, 3)} did not match`, hint });
      }),
    );
  }

  const infos = gates?.map(({ info }) => info) ?? [];
  const report: Report = {
    schema_version: "entroping.policy-pack-self-test.v1",
    artifact_type: "policy-pack-verification",
    status: problems.length > 0 ? "fail" : "pass",
    pack_path: request.pack,
    pack_id: found.id ?? null,
    entrypoint: found.entrypoint ?? null,
    gate_ids: infos.map(({ id }) => id),
    final_gate_ids: infos.filter(({ final }) => final).map(({ id }) => id),
    checks,
  };
  const sound = problems.length === 0 && pack && gates ? { pack, entrypoint, gates } : undefined;
  return { report, problems, fixtures: found.fixtures, sound };
}

function untruthsIn({ value, problemAt }: YamlFile<z.output<typeof manifestSchema>>, gates: Gate[], pack: Pack) {
  const problems: Problem[] = [];
  const loaded = new Map(gates.map(({ info }) => [info.id, info]));
  const listed = new Set<string>();
  for (const [at, { id, file, final }] of value.gates.entries()) {
    const say = (field: string, message: string, hint = "Correct the manifest.") =>
      problems.push(problemAt(["gates", at, field], message, hint));
    const info = loaded.get(id);
    if (listed.size === listed.add(id).size) say("id", `"${id}" is listed twice`);
    if (!info) say("id", `the entrypoint loads no gate "${id}"`, didYouMean(id, loaded.keys()));
    else if (info.final !== final) say("final", `is ${final}, but the gate is ${info.final ? "" : "not "}final`);
    if (!pack.files.has(pathInPack(file))) say("file", `the pack has no ${file}`);
  }
  const prefixes = value.gate_prefixes.map((prefix) => prefix.replace(/\.?$/, "."));
  for (const gate of gates) {
    const { id, final } = gate.info;
    if (!listed.has(id)) problems.push(problemAt(["gates"], `"${id}" is missing`, "List every gate of the pack."));
    if (final && !value.final_gates.includes(id)) {
      problems.push(problemAt(["final_gates"], `"${id}" is missing`, "List every final gate."));
    }
    if (!prefixes.some((prefix) => id.startsWith(prefix))) {
      const hint = `Start it with one of the manifest's gate_prefixes and a dot: ${prefixes.join(" ")}`;
      problems.push(gate.problem(`the id "${id}" has none of the pack's prefixes`, hint));
    }
  }
  for (const [at, id] of value.final_gates.entries()) {
    if (!loaded.get(id)?.final) problems.push(problemAt(["final_gates", at], `"${id}" is no final gate`, "Remove it."));
  }
  if (gates.length === 0) problems.push(problemAt(["entrypoint"], "it loads no gate", "Add one."));
  return problems;
}

/** The example may import the entrypoint from where it lies, or as a project does once it has vendored the pack. */
async function checkExample(source: PolicySource, entrypoint: string): Promise<string> {
  const vendored = new RegExp(`^(?:\\.\\.?/)*${PACKS_FOLDER}/[^/]+/`);
  const locate = (path: string, folder: string) =>
    vendored.test(path) ? source.locate(path.replace(vendored, ""), "") : source.locate(path, folder);
  const { problemAt } = parseYamlFile(await source.read(CONSUMER_EXAMPLE), CONSUMER_EXAMPLE, policySchema);
  const { imports } = await loadImport(CONSUMER_EXAMPLE, { ...source, locate });
  if (imports.includes(entrypoint)) return `${CONSUMER_EXAMPLE} loads with the pack`;
  throw new ProblemError(problemAt(["imports"], "does not include the pack", `Import ../${entrypoint}.`));
}
