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
    throw refuse("its JSON is damaged or cut short");
  }
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const field = toDotPath(result.error.issues[0]?.path ?? []);
  throw refuse(`${field || "its content"} is missing or not as expected`);
}
