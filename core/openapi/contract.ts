// The gate "response matches openapi".
import { counted } from "../document/wording.ts";
import type { HurlRunner } from "../hurl/runner.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import type { Exchange } from "../replay/question.ts";
import type { Answer } from "../replay/replay.ts";
import { type BodyReading, headerOf, readBodyText } from "../run/response_body.ts";
import { flatten, typeOf } from "./flatten.ts";
import { loadSpec } from "./project_spec.ts";
import { Routes } from "./routes.ts";
import {
  isJson,
  type Media,
  mediaTypeOf,
  type Operation,
  responseFor,
  routeOf,
  type Schema,
  type Spec,
} from "./spec.ts";
import { SchemaValidator, Undecidable } from "./validate.ts";

const MOST_VIOLATIONS = 5;
const PASSED: Answer = { verdict: "passed" };

export function loadContract(files: ProjectFiles, policy: Policy): Contract {
  return new Contract(loadSpec(files, policy));
}

export class Contract {
  readonly #routes: Routes;
  readonly #validator = new SchemaValidator("response");

  constructor(readonly spec: Spec) {
    this.#routes = new Routes(spec);
  }

  async judge({ call, redirects, body, baseUrls }: Exchange, hurl: HurlRunner): Promise<Answer> {
    const prefixes = baseUrls.flatMap((url) => URL.parse(url)?.pathname ?? []);
    const [first = call] = redirects;
    for (const hop of [...redirects, call]) {
      const { request: { method, url }, response: { status } } = hop;
      const { pathname, origin } = new URL(url);
      const deniesRoute = status === 404 || status === 405;
      const operation = origin === new URL(first.request.url).origin
        ? this.#routes[deniesRoute ? "find" : "findOrSpanning"](method, pathname, prefixes)
        : undefined;
      if (!operation) {
        // A redirect may lead out of the API, and a server that denies having the route agrees with the spec.
        if (hop !== first || deniesRoute) continue;
        return failed("Undocumented operation", `${this.spec.files[0]} has no ${method} ${pathname}`);
      }
      const response = responseFor(operation, status);
      if (!response) {
        const listed = operation.responses.map(({ status }) => status).join(", ") || "none";
        return failed(
          "Undocumented status",
          `${routeOf(operation)} answered ${status}; ${operation.place}/responses lists ${listed}`,
        );
      }
      if (hop !== call || response.content.length === 0 || status === 204 || status === 304) continue;
      const type = mediaTypeOf(headerOf(call, "content-type"));
      const media = mediaFor(response.content, type);
      if (!media) {
        const listed = response.content.map(({ type }) => type).join(", ");
        return failed(
          "Undocumented content type",
          `${routeOf(operation)} answered ${type || "without one"}; ${response.place} lists ${listed}`,
        );
      }
      if (!media.schema || method === "HEAD") continue;
      const flat = flatten(media.schema);
      if (flat.format === "binary") continue;
      // Spring documents a download as `byte`, and sends it as it is.
      const isText = typeOf(flat) === "string" && type.startsWith("text/") && flat.format !== "byte";
      if (!isJson(type) && !isText) continue;
      return this.#judgeBody(operation, media.schema, await readBodyText(call, body, hurl), isText);
    }
    return PASSED;
  }

  #judgeBody(operation: Operation, schema: Schema, body: BodyReading, isText: boolean): Answer {
    if ("unseen" in body) return { verdict: "unjudged", reason: body.unseen };
    const title = `The body breaks the schema of ${routeOf(operation)}`;
    if ("undecodable" in body) return failed(title, `it cannot be decoded: ${body.undecodable} (${schema.place})`);
    let value;
    try {
      value = isText ? body.text : JSON.parse(body.text);
    } catch {
      // The parser's own message would quote the body.
      return failed(title, `it ${body.text ? "is not JSON" : "is empty"} (${schema.place})`);
    }
    let violations;
    try {
      violations = this.#validator.violations(schema, value, body.text.length);
    } catch (error) {
      if (!(error instanceof Undecidable)) throw error;
      return { verdict: "unjudged", reason: error.message };
    }
    if (violations.length === 0) return PASSED;
    const lines = violations.slice(0, MOST_VIOLATIONS).map(({ pointer, message, place }) =>
      `\n${pointer || "the body"} ${message} (${place})`
    );
    const more = violations.length > lines.length
      ? `\n… and ${counted(violations.length - lines.length, "more fault")}`
      : "";
    return failed(title, lines.join("") + more);
  }
}

function failed(title: string, detail: string): Answer {
  return { verdict: "failed", message: { title, detail, line: 0 } };
}

/** The most specific that fits: the type itself, then a range such as `image/*`. */
function mediaFor(content: Media[], type: string): Media | undefined {
  const names = [type, type.replace(/\/.*\+/, "/*+"), type.replace(/\/.*/, "/*"), "*/*"];
  return names.map((name) => content.find((media) => media.type === name)).find(Boolean);
}
