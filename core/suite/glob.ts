import picomatch from "picomatch";
import { withinTime } from "../platform/time_limit.ts";
import { ProblemError } from "../problems/problem.ts";

const LONGEST_GLOB = 1000;

/** Whether a path fits a glob of the user's. One that backtracks without end is refused. */
export function globMatcher(glob: string, options?: picomatch.PicomatchOptions): (path: string) => boolean {
  const refuse = (cause: string): never => {
    throw new ProblemError({ message: `the glob ${glob.slice(0, 80)} ${cause}`, hint: "Write a simpler one." });
  };
  if (glob.length > LONGEST_GLOB) refuse(`is longer than the limit of ${LONGEST_GLOB} characters`);
  const isMatch = picomatch(glob, options);
  return (path) => withinTime(() => isMatch(path), () => refuse("takes too long to match"));
}
