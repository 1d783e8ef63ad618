import { visible } from "../../document/visible.ts";
import { clipped } from "../../document/wording.ts";
import { FUNCTIONS } from "../../hurl/template.ts";
import { uniqueValue } from "../../suite/unique.ts";
import type { Operation } from "../spec.ts";
import type { Fixture } from "./fixtures.ts";
import { printRequest, printResponse } from "./print.ts";
import type { Cleanup } from "./scenario.ts";
import type { Step } from "./step.ts";
import { snakeCase, spoken } from "../../names/words.ts";

/** A test before it is printed. */
export interface Draft {
  /** Its path under the folder of generated tests, without the ending. */
  name: string;
  operation?: Operation;
  metadata: Record<string, string>;
  tag?: string;
  steps: Step[];
  cleanup?: Cleanup;
  /** Its captures are for other files. */
  exports?: boolean;
}

const COMMENT_LENGTH = 116;
/**
 * Hurl's directive. Each request states its own session, since a clean-up after a failure has no jar; one in the jar
 * would be sent beside it, and would let in a request that is meant to have none.
 */
const EMPTY_JAR = "# @cookie_storage_clear";

export function printDraft(
  draft: Draft,
  basePath: string,
  tags: string[],
): { text: string; fixtures: Fixture[]; needs: string[] } {
  const { operation, cleanup, exports } = draft;
  const steps = [...draft.steps, ...cleanup?.steps ?? []];
  const ownTags = operation?.tags.map((tag) => snakeCase(tag).replace(/\W/g, "").replace(/^_+/, "")) ?? [];
  const metadata = {
    source: "openapi",
    operation_id: operation?.id,
    path: operation?.path,
    tags: [...new Set(["generated", draft.tag, ...ownTags, ...tags])].filter(Boolean).join(","),
    ...draft.metadata,
    base_path: basePath,
  };
  const head = Object.entries(metadata).flatMap(([key, value]) =>
    value
      ? `# entroping: ${key}=${value.replace(/[\s\p{Cc}=]/gu, (it) => it === " " && key === "operation_id" ? it : "_")}`
      : []
  );
  for (const noun of new Set(cleanup?.leftovers.map(spoken))) {
    head.push(`# The spec gives no way to delete the ${noun}, so it stays.`);
  }

  const fixtures = new Set<Fixture>();
  const requests = steps.map((step) => printRequest(step, fixtures).join("\n"));
  const used = new Set(
    [...requests, ...steps.flatMap(({ asserts }) => asserts)].join("\n").match(/(?<=\{\{)[\w-]+(?=\}\})/g),
  );
  const entries = steps.map((step, at) =>
    [
      comment(step.comment),
      ...at > 0 && step.operation.security.flat().some(({ kind }) => kind === "cookie") ? [EMPTY_JAR] : [],
      requests[at],
      ...printResponse(step, (name) => exports || used.has(name)),
    ].join("\n")
  );
  if (cleanup?.isAlwaysSafe && cleanup.steps.length > 0) {
    entries.splice(draft.steps.length, 0, "# entroping: cleanup=always");
  }
  const captured = new Set(steps.flatMap(({ captures }) => [...captures.values()]));
  const needs = [...used].filter((name) => !captured.has(name) && !FUNCTIONS.has(name) && !uniqueValue(name));
  return { text: `${[head.join("\n"), ...entries].join("\n\n")}\n`, fixtures: [...fixtures], needs };
}

/** One line that cannot be taken for metadata. */
function comment(text: string): string {
  const line = visible(text.trim().replace(/\s+/g, " ")).replace(/^\W*entroping/i, "Test: $&");
  return `# ${clipped(line, COMMENT_LENGTH)}`;
}
