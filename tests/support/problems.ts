import assert from "node:assert/strict";
import { ProblemError } from "../../core/problems/problem.ts";

/** The problems that `act` throws. */
export async function problemsFrom(act) {
  try {
    await act();
  } catch (error) {
    if (error instanceof ProblemError) return error.problems;
    throw error;
  }
  assert.fail("no problem was raised");
}
