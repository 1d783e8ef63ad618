import { paragraph, toned } from "../core/document/blocks.ts";
import { counted } from "../core/document/wording.ts";
import { type Problem, problemsOf } from "../core/problems/problem.ts";
import { problemBlock } from "../core/reports/problem_document.ts";
import { redactProblem } from "../core/secrets/problems.ts";
import { Redactor } from "../core/secrets/redactor.ts";
import { Output } from "./output.ts";

const MOST_PROBLEMS = 20;

export function printProblems(problems: Problem[], shell: Record<string, string>, plain = false): void {
  const redactor = new Redactor();
  const blocks = problems.slice(0, MOST_PROBLEMS).map((problem) =>
    problemBlock("error", redactProblem(redactor, problem))
  );
  const hidden = problems.length - blocks.length;
  if (hidden > 0) blocks.push(paragraph(), paragraph(toned("muted", `… and ${counted(hidden, "more error")}.`)));
  new Output(Deno.stderr, shell, plain).print(...blocks);
}

export function printError(error: unknown, shell: Record<string, string>, debug: boolean): void {
  printProblems(problemsOf(error), shell);
  if (debug && error instanceof Error) new Output(Deno.stderr, shell).write(`\n${error.stack}\n`);
}
