import * as z from "zod/mini";
import { toDotPath } from "zod/v4/core";
import { ProblemError } from "../problems/problem.ts";

/** Reads JSON that a program wrote. `kind` completes "this is not …". */
export function parseJsonFile<T>(
  source: string,
  file: string,
  schema: z.ZodMiniType<T>,
  kind: string,
  hint: string,
): T {
  const refuse = (cause: string) => new ProblemError({ file, message: `this is not ${kind}: ${cause}`, hint });
  let data: unknown;
  try {
    data = JSON.parse(source);
  } catch {
    throw refuse(source.trim() ? "its JSON is damaged or cut short" : "it is empty");
  }
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const { issues } = result.error;
  const misnamed = issues.find(({ path }) => path.join() === "schema_version");
  const found = misnamed && (data as { schema_version?: unknown }).schema_version;
  if (misnamed?.code !== "invalid_value" || typeof found !== "string") {
    const [issue] = issues;
    const path = [...issue?.path ?? [], ...issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : []];
    throw refuse(`${toDotPath(path) || "its content"} is missing or not as expected`);
  }
  const expected = String(misnamed.values[0]);
  const [[name, version], [ourName, ourVersion]] = [found.split(/\.v(?=\d+$)/), expected.split(/\.v(?=\d+$)/)];
  if (name === ourName && Number(version) > Number(ourVersion)) {
    const message = `a newer Entroping wrote this: it is ${found}, and this version reads ${expected}`;
    throw new ProblemError({ file, message, hint: "Upgrade Entroping, or make the file again with this version." });
  }
  throw refuse(`its schema_version is ${found.slice(0, 80)}, not ${expected}`);
}
