import { type Block, paragraph, toned } from "../../core/document/blocks.ts";
import { commandLine, someOf } from "../../core/document/wording.ts";

/** How to run tests that were just written, which need `variables`, as the file `example` lists them. */
export function firstRunStep(selection: string[], variables: string[], example?: string): Block {
  const run = commandLine(["run", ...selection]);
  const step = variables.length > 0
    ? `Set ${someOf(variables, 6)} in envs/local.env (see ${example}), then: ${run} --env local`
    : `Next: ${run}`;
  return paragraph(toned("muted", step));
}
