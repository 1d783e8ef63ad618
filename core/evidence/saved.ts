// The map that --save keeps, and what has changed since.
import * as z from "zod/mini";
import type { ProjectFiles } from "../platform/project_files.ts";
import { parseJsonFile } from "../project/json_file.ts";
import { EVIDENCE_FOLDER } from "../project/layout.ts";
import { rows, text, version } from "../reports/schemas/fields.ts";
import { STORED_SIZE_LIMIT } from "./ledger.ts";
import { type EvidenceMap, STATUSES } from "./schema.ts";

const savedSchema = z.object({
  schema_version: version("saved-evidence.v1"),
  saved_at: text,
  cells: rows({ operation: text, property: text, status: z.enum(STATUSES) }),
});

function pathOf({ environment }: EvidenceMap): string {
  return `${EVIDENCE_FOLDER}/${environment}.saved.json`;
}

function cellsOf({ operations }: EvidenceMap) {
  return operations.flatMap(({ id, cells }) =>
    cells.map(({ property, status }) => ({ operation: id, property, status }))
  );
}

/** Gives the path. */
export function saveMap(files: ProjectFiles, map: EvidenceMap): string {
  const saved = { schema_version: "entroping.saved-evidence.v1", saved_at: map.generated_at, cells: cellsOf(map) };
  files.write([[pathOf(map), JSON.stringify(saved)]]);
  return pathOf(map);
}

export function changesIn(files: ProjectFiles, map: EvidenceMap): EvidenceMap["changes"] {
  const source = files.readIfPresent(pathOf(map), STORED_SIZE_LIMIT);
  if (source === undefined) return undefined;
  const saved = parseJsonFile(source, pathOf(map), savedSchema, "a saved map", "Replace it with --save.");
  const keyed = (cells: typeof saved.cells) => new Map(cells.map((it) => [`${it.operation}\n${it.property}`, it]));
  const [before, after] = [keyed(saved.cells), keyed(cellsOf(map))];
  const cells = [...new Map([...after, ...before])].map(([key, { operation, property }]) => (
    { operation, property, before: before.get(key)?.status, after: after.get(key)?.status }
  ));
  return { since: saved.saved_at, cells: cells.filter(({ before, after }) => before !== after) };
}
