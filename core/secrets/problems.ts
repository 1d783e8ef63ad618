import type { Problem } from "../problems/problem.ts";
import type { Redactor } from "./redactor.ts";

export function redactProblem(redactor: Redactor, problem: Problem): Problem {
  const excerpt = problem.excerpt && redactor.redact(problem.excerpt);
  return {
    ...problem,
    // A message leads with a field's name, which would read as a header whose value is the rest.
    message: problem.message.replace(/\S+/g, (word) => word.includes("://") ? redactor.redact(word) : word),
    file: problem.file?.includes("://") ? redactor.redact(problem.file) : problem.file,
    excerpt,
    column: excerpt === problem.excerpt ? problem.column : undefined,
  };
}
