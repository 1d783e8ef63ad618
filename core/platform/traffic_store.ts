import { DatabaseSync } from "node:sqlite";
import { ProblemError } from "../problems/problem.ts";
import { TRAFFIC_STORE } from "../project/layout.ts";
import type { ProjectFiles } from "./project_files.ts";

/** The number of recorded exchanges; nothing when the project has no store. */
export function countExchanges(files: ProjectFiles): number | undefined {
  if (!files.kindOf(TRAFFIC_STORE)) return undefined;
  try {
    using database = new DatabaseSync(files.absolute(TRAFFIC_STORE), { readOnly: true });
    return Number(database.prepare("SELECT count(*) AS total FROM traffic_events").get()?.total);
  } catch (error) {
    const message = `this is not a readable traffic store: ${error instanceof Error ? error.message : error}`;
    throw new ProblemError({ file: TRAFFIC_STORE, message, hint: "Move it aside; a run does not need it." });
  }
}
