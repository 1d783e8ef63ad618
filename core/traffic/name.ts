import { ProblemError } from "../problems/problem.ts";

/** Such a name is safe in a path, a Hurl comment and a terminal. */
export function isSafeName(name: string): boolean {
  return /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,99}$/u.test(name);
}

export function unsafeName(name: string, of: "session" | "flow"): ProblemError {
  return new ProblemError({
    message: `"${name}" cannot name a ${of}`,
    hint: "Use letters, digits, and . _ - between them.",
  });
}
