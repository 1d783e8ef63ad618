// The commands that ask a model.
import type { AgentPorts } from "../../core/architect/agent.ts";
import { auditorReview, reviewSuite } from "../../core/architect/auditor.ts";
import { proposeTests } from "../../core/architect/build.ts";
import type { PromptRequest, Proposal } from "../../core/architect/proposal.ts";
import { proposalRemarks } from "../../core/architect/proposal_document.ts";
import { proposeEdits } from "../../core/architect/refactor.ts";
import { paragraph, section, toned } from "../../core/document/blocks.ts";
import { counted, someOf } from "../../core/document/wording.ts";
import { diffLines } from "../../core/openapi/build_document.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { applyChanges } from "../../core/project/generated.ts";
import { type Format, renderReport } from "../../core/reports/report.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";
import { withProgress } from "../reporters/progress.ts";

type Options = PromptRequest & { preview?: boolean };

export function build(options: Options & { tag?: string[]; strategy?: string }, host: Host): Promise<number> {
  const request = { ...options, tags: options.tag };
  return carryOut((ports) => (options.strategy ? proposeEdits : proposeTests)(request, ports), options, host);
}

export function refactor(options: Options & { target: string[] }, host: Host): Promise<number> {
  const targets = options.target.map((pattern) => new ProjectFiles(host.root).relativize(pattern, host.cwd));
  return carryOut((ports) => proposeEdits({ ...options, targets }, ports), options, host);
}

export async function audit(
  options: Partial<PromptRequest> & { output: Format | "text" },
  host: Host,
): Promise<number> {
  const files = new ProjectFiles(host.root);
  const review = await withProgress(host, (onProgress) => reviewSuite(options, { ...host, files, onProgress }));
  const output = new Output(Deno.stdout, host.shell);
  if (options.output === "text") output.print(...review.blocks());
  else output.write(renderReport(auditorReview, review, options.output));
  return review.fails ? 1 : 0;
}

async function carryOut(
  propose: (ports: AgentPorts) => Promise<Proposal>,
  { preview }: Options,
  host: Host,
): Promise<number> {
  const files = new ProjectFiles(host.root);
  const proposal = await withProgress(host, (onProgress) => propose({ ...host, files, onProgress }));
  if (host.signal.aborted) return 1;
  if (!preview) applyChanges(files, proposal.changes);
  const paths = proposal.changes.map(({ path }) => path);
  const variables = proposal.needs.length > 0 ? `set ${someOf(proposal.needs, 6)}, ` : "";
  const outcome = paths.length === 0
    ? ["The model changed nothing."]
    : preview
    ? ["This is a preview: nothing was written."]
    : [
      `Wrote ${counted(paths.length, "file")}. `,
      toned("muted", `Review, ${variables}then: entroping run ${paths.join(" ")}`),
    ];
  new Output(Deno.stdout, host.shell).print(
    ...proposal.shown.flatMap((change) => section(change.path, diffLines(change).map((spans) => paragraph(...spans)))),
    paragraph(),
    ...proposalRemarks(proposal),
    paragraph(...outcome),
  );
  return 0;
}
