import type { Metadata } from "../hurl/metadata.ts";
import type { Problem } from "../problems/problem.ts";
import type { Variables } from "./environment.ts";

/**
 * The `base_url` of a test generated from a spec or a prompt: without a slash at its end, and with the spec's base path if it
 * has no path of its own. The variable `base_path` replaces that, for a server that has another or none.
 */
export function generatedBaseUrl({ values }: Pick<Metadata, "values">, variables: Variables): string | undefined {
  const given = variables.get("base_url")?.text.replace(/\/+$/, "");
  if (given === undefined || !/^(?:openapi|architect)$/.test(values.get("source") ?? "")) return undefined;
  const basePath = variables.get("base_path")?.text ?? values.get("base_path") ?? "";
  return /\/\/[^/]*$/.test(given) ? given + basePath.replace(/^\/*/, "/").replace(/\/+$/, "") : given;
}

/** For a run in which every request of the generated tests was answered with 404. */
export function wrongBaseNotice({ values }: Metadata): Problem {
  const basePath = values.get("base_path");
  return {
    message: "every request of the generated tests got a 404, so base_url may have the wrong path",
    hint: `End base_url with the path that the server puts before the spec's paths${
      basePath ? `; without one, ${basePath} is added. For a server with none, such as a mock, set base_path=/` : ""
    }.`,
  };
}
