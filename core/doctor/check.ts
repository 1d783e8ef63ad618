import { type Problem, ProblemError } from "../problems/problem.ts";
import type { DoctorReport } from "../reports/schemas/doctor.ts";
import { redactProblem } from "../secrets/problems.ts";
import { Redactor } from "../secrets/redactor.ts";

export type Check = DoctorReport["tests"];
type Health = Check["status"];

export function ok(message: string): Check {
  return { status: "ok", message, problems: [] };
}

export function unwell(status: Health, problems: Problem[]): Check {
  const redacted = problems.map((problem) => redactProblem(new Redactor(), problem));
  return { status, message: new ProblemError(redacted).message, problems: redacted };
}

/** A problem that `examine` throws becomes a check that failed. */
export async function checked(examine: () => Check | Promise<Check>): Promise<Check> {
  try {
    return await examine();
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    return unwell("error", error.problems);
  }
}

export function worstOf(checks: { status: Health }[]): Health {
  return (["error", "warn"] as const).find((worst) => checks.some(({ status }) => status === worst)) ?? "ok";
}
