import { code, paragraph, toned } from "../../core/document/blocks.ts";
import { counted, grouped } from "../../core/document/wording.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import type { RecordRequest } from "../../core/policy/fixtures/record.ts";
import { testPolicy } from "../../core/policy/fixtures/test.ts";
import { fixtureResultsDocument, outcomeText } from "../../core/policy/fixtures/test_document.ts";
import { type Candidate, type JudgePorts, PolicyError } from "../../core/policy/offline/open_judge.ts";
import type { TrafficRequest } from "../../core/traffic/selection.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";
import { printError } from "../print_error.ts";

const BAD_POLICY_EXIT_CODE = 2;
const MOST_LISTED = 30;

export function test({ path, policy }: { path?: string; policy?: string }, host: Host): Promise<number> {
  return judging(host, async (ports, inProject, output) => {
    const results = await testPolicy({ path: inProject(path), policy: inProject(policy) }, ports);
    output.print(...fixtureResultsDocument(results));
    return results.mismatches.length > 0 ? 1 : 0;
  });
}

export function record(options: RecordRequest, host: Host): Promise<number> {
  return judging(host, async (ports, inProject, output) => {
    const { recordFixtures } = await import("../../core/policy/fixtures/record.ts");
    const { session, exchanges, fixtures } = await recordFixtures(
      { ...options, output: inProject(options.output) },
      ports,
    );
    const rows = fixtures.slice(0, MOST_LISTED).map((fixture) => ({
      cells: [
        toned(fixture.change === "kept" ? "warn" : "muted", fixture.change),
        code(fixture.path),
        fixture.change === "kept" ? "" : outcomeText(fixture),
      ],
    }));
    const count = (...changes: string[]) => fixtures.filter(({ change }) => changes.includes(change)).length;
    const kept = `Kept ${counted(count("kept"), "file")} of the same name and other content; --force replaces them.`;
    const next = `Read them, commit them, and check each change with: entroping policy test ${options.output ?? ""}`;
    output.print(
      paragraph({ text: `Session ${session}`, strong: true }, toned("muted", ` · ${counted(exchanges, "exchange")}`)),
      { kind: "table", columns: ["", "", ""], rows },
      ...fixtures.length > rows.length ? [paragraph(`… and ${grouped(fixtures.length - rows.length)} more`)] : [],
      paragraph(),
      paragraph(`Wrote ${counted(count("written", "replaced"), "fixture")}.`),
      ...count("kept") > 0 ? [paragraph(toned("warn", kept))] : [],
      paragraph(toned("muted", next)),
    );
    return 0;
  });
}

export function checkTraffic(
  options: TrafficRequest & Candidate,
  host: Host,
): Promise<number> {
  return judging(host, async (ports, inProject, output) => {
    const { checkTraffic, isClear, trafficCheckDocument } = await import("../../core/policy/offline/check_traffic.ts");
    const check = await checkTraffic(
      { ...options, policy: inProject(options.policy) },
      ports,
    );
    output.print(...trafficCheckDocument(check));
    return isClear(check) ? 0 : 1;
  });
}

async function judging(
  host: Host,
  act: (ports: JudgePorts, inProject: (typed?: string) => string | undefined, output: Output) => Promise<number>,
): Promise<number> {
  const files = new ProjectFiles(host.root);
  const inProject = (typed?: string) => typed === undefined ? undefined : files.relativize(typed, host.cwd);
  try {
    return await act({ ...host, files }, inProject, new Output(Deno.stdout, host.shell));
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    printError(error, host.shell, host.args.includes("--debug"));
    return BAD_POLICY_EXIT_CODE;
  }
}
