// The gate "response matches openapi".
import { counted } from "../document/wording.ts";
import type { HurlCall } from "../hurl/output.ts";
import type { HurlRunner } from "../hurl/runner.ts";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import type { Exchange } from "../replay/question.ts";
import type { Answer } from "../replay/replay.ts";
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
import { SchemaValidator } from "./validate.ts";

const BODY_SIZE_LIMIT = 64 * MEGABYTE;
const MOST_VIOLATIONS = 5;
const PASSED: Answer = { verdict: "passed" };
const decoder = new TextDecoder("utf-8", { fatal: true });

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
        ? this.#routes.find(method, pathname, prefixes) ??
          (deniesRoute ? undefined : this.#routes.findSpanning(method, pathname, prefixes))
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
      if (!body) return { verdict: "unjudged", reason: "the response body was not kept" };
      const bytes = "path" in body
        ? await hurl.readBody(body.path, BODY_SIZE_LIMIT)
        : Uint8Array.fromBase64(body.base64);
      if (!bytes) {
        return { verdict: "unjudged", reason: `the body is larger than the limit of ${BODY_SIZE_LIMIT / MEGABYTE} MB` };
      }
      return await this.#judgeBody(operation, media.schema, call, bytes, isText);
    }
    return PASSED;
  }

  async #judgeBody(
    operation: Operation,
    schema: Schema,
    call: HurlCall,
    sent: Uint8Array,
    isText: boolean,
  ): Promise<Answer> {
    const title = `The body breaks the schema of ${routeOf(operation)}`;
    const encoding = headerOf(call, "content-encoding");
    const charset = /charset="?([\w-]+)/i.exec(headerOf(call, "content-type"))?.[1];
    let value;
    try {
      const bytes = encoding
        ? (await import("../platform/compression.ts")).decompress(sent, encoding, BODY_SIZE_LIMIT)
        : sent;
      const text = (charset && !/^utf-?8$/i.test(charset) ? new TextDecoder(charset) : decoder).decode(bytes);
      value = isText ? text : JSON.parse(text);
    } catch (error) {
      // The parser's own message would quote the body.
      const cause = error instanceof SyntaxError
        ? (sent.length > 0 ? "is not JSON" : "is empty")
        : `cannot be decoded: ${Object(error).message}`;
      return failed(title, `it ${cause} (${schema.place})`);
    }
    let violations;
    try {
      violations = this.#validator.violations(schema, value);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return { verdict: "unjudged", reason: `the body is nested too deeply, or ${schema.place} includes itself` };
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

function headerOf({ response }: HurlCall, wanted: string): string {
  return response.headers.filter(({ name }) => name.toLowerCase() === wanted).map(({ value }) => value).join(", ");
}

/** The most specific that fits: the type itself, then a range such as `image/*`. */
function mediaFor(content: Media[], type: string): Media | undefined {
  const names = [type, type.replace(/\/.*\+/, "/*+"), type.replace(/\/.*/, "/*"), "*/*"];
  return names.map((name) => content.find((media) => media.type === name)).find(Boolean);
}
