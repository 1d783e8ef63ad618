import type { HurlRunner } from "../hurl/runner.ts";
import type { Exchange } from "../replay/question.ts";
import type { Witness } from "../run/execute.ts";
import { headerOf, readBodyText } from "../run/response_body.ts";
import type { Redactor } from "../secrets/redactor.ts";
import { shapeOf } from "./shape.ts";

const STABLE_HEADERS = ["cache-control", "content-type", "vary"];

/** Gives each request that was answered its fingerprint. */
export const fingerprinter: Witness = async ({ plan }, { requests, exchanges }, { hurl, redactor }) => {
  const written = new Map(plan.requests.map(({ line, url }) => [line, url]));
  for (const [at, exchange] of exchanges) {
    const request = requests[at];
    if (!request) continue;
    const headers = STABLE_HEADERS.map((name) => [name, headerOf(exchange.call, name)] as const);
    request.fingerprint = {
      request: redactor.redact(`${request.method} ${written.get(request.line)}`),
      status_code: request.status,
      headers: Object.fromEntries(headers.flatMap(([name, value]) => value ? [[name, redactor.redact(value)]] : [])),
      body_shape: await bodyShapeOf(exchange, hurl, redactor),
    };
  }
};

/** Empty for a body that is not JSON; nothing for one that was not seen. */
async function bodyShapeOf({ call, body }: Exchange, hurl: HurlRunner, redactor: Redactor) {
  if (!/json/i.test(headerOf(call, "content-type"))) return [];
  const reading = await readBodyText(call, body, hurl);
  if ("unseen" in reading) return undefined;
  let value: unknown;
  try {
    value = JSON.parse("text" in reading ? reading.text : "");
  } catch {
    return [];
  }
  return shapeOf(value, (key) => redactor.maskKnown(key) !== key);
}

/** A header's value without what changes by itself: order, case, a boundary, and the seconds left in a cache. */
export function stableValue(value = ""): string {
  return value.toLowerCase().replace(/;\s*boundary=[^;]*/, "").replace(/=[1-9]\d*\b/g, "=N").split(/[,;]/)
    .map((part) => part.replace(/[\s"]/g, "")).sort().join();
}
