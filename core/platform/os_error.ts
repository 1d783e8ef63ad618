import { ProblemError } from "../problems/problem.ts";

const CAUSES: Record<string, [cause: string, hint: string]> = {
  ENOSPC: ["the disk is full", "Free some space and run again."],
  EDQUOT: ["the disk quota is used up", "Free some space and run again."],
  EROFS: ["the file system is read-only", "Run from a copy that can be written to."],
  EACCES: ["permission denied", "Check its owner and permissions."],
  EPERM: ["permission denied", "Check its owner and permissions."],
  ENOENT: ["it does not exist", "Check the path."],
  EISDIR: ["it is a folder, not a file", "Move or rename the folder."],
  ENOTDIR: ["a file stands where its folder should be", "Move or rename that file."],
  EEXIST: ["a file stands where its folder should be", "Move or rename that file."],
  ELOOP: ["its links form a loop", "Remove one of the links."],
};

/** Runs `act`, turning what the operating system refuses into a problem such as "cannot write X: the disk is full". */
export function attempt<T>(verb: string, subject: string, act: () => T): T {
  try {
    return act();
  } catch (error) {
    if (!(error instanceof Error) || error instanceof ProblemError) throw error;
    const [cause, hint] = ("code" in error && CAUSES[String(error.code)]) || [error.message];
    throw new ProblemError({ message: `cannot ${verb} ${subject}: ${cause}`, hint });
  }
}
