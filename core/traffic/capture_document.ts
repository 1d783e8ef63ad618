import { type Block, code, type Inline, paragraph, type Span, toned } from "../document/blocks.ts";
import { counted, elapsed, grouped } from "../document/wording.ts";
import { CA_CERTIFICATE } from "../project/layout.ts";
import type { CaptureCounts, CaptureStart } from "./capture.ts";
import type { ExchangeRow } from "./exchange.ts";
import { isLoopback } from "./scope.ts";

export const USUAL_PROXY_PORT = 8080;
export const DROPPING =
  "The store is at its limit, so the oldest exchanges are being dropped. See capture in the policy.";

export function statusSpan(status: number | null): Span {
  return status === null
    ? toned("bad", "---")
    : toned(status >= 500 ? "bad" : status >= 400 ? "warn" : "good", String(status));
}

/** The target's host goes without saying. */
export function rowLine({ status_code, method, host, path, duration_ms }: ExchangeRow, target?: string | null): Inline {
  const where = target?.split("/")[2] === host ? path : host + path;
  return [statusSpan(status_code), ` ${method.padEnd(6)} ${where}`, toned("muted", `  ${elapsed(duration_ms ?? 0)}`)];
}

/** How to send traffic through the proxy. */
export function captureSteps({ url, scope, isReverse }: CaptureStart): Block[] {
  if (isReverse) {
    return [paragraph("Call ", toned("accent", url), ` instead of ${new URL(scope.target ?? url).origin}.`)];
  }
  const mayBeSecure = !scope.target?.startsWith("http:") || scope.hosts.length + scope.prefixes.length > 1;
  return [
    paragraph(
      "Use ",
      toned("accent", url),
      " as the proxy: ",
      code(`export http_proxy=${url} https_proxy=${url} no_proxy=`),
    ),
    ...mayBeSecure
      ? [
        paragraph("For HTTPS, trust ", toned("accent", CA_CERTIFICATE), ", which is this project's own:"),
        paragraph(
          toned("muted", "  curl and Hurl: --cacert FILE · Node: NODE_EXTRA_CA_CERTS · Python: REQUESTS_CA_BUNDLE"),
        ),
        paragraph(toned("muted", "  A browser: import it as an authority, in a profile kept for testing.")),
      ]
      : [],
    ...scope.target && isLoopback(new URL(scope.target))
      ? [paragraph(toned("muted", "Many clients skip a proxy for this machine. With --reverse, they need no set-up."))]
      : [],
  ];
}

export function captureFigures({ recorded, noise, unrecorded, dropped }: Partial<CaptureCounts>): Block {
  const others = [[noise, "left out as noise"], [unrecorded, "outside the scope"], [
    dropped,
    "older ones dropped, to stay within the policy's capture limits",
  ]] as const;
  return {
    kind: "figures",
    figures: [
      { value: grouped(recorded ?? 0), label: "recorded", tone: recorded ? "good" : "warn" },
      ...others.flatMap(([count, label]) =>
        count ? { value: grouped(count), label, tone: count === dropped ? "warn" as const : "muted" as const } : []
      ),
    ],
  };
}

export function whyNothing(
  { url, scope, isReverse }: CaptureStart,
  { noise, unrecorded, incidents }: CaptureCounts,
): string {
  if (incidents > 0 && noise + unrecorded === 0) {
    return "Nothing was recorded, because the requests that came could not be passed on.";
  }
  if (noise + unrecorded > 0) {
    return `Nothing was recorded: the ${
      counted(noise + unrecorded, "request")
    } that came were assets, preflights or outside the scope.`;
  }
  if (isReverse) return `No request reached ${url}. Point the client there.`;
  const isLocal = scope.target && isLoopback(new URL(scope.target));
  return `No request reached the proxy. Check the client's proxy setting, and that NO_PROXY does not name the host.${
    isLocal ? " Many clients skip a proxy for this machine: try --reverse." : ""
  }`;
}
