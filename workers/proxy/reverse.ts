// Under --reverse, the client knows the API by the proxy's address, and the server knows only its own.
import type { Header } from "../../core/traffic/exchange.ts";
import { isLoopback } from "../../core/traffic/scope.ts";

function isSameOrigin(one: URL | null, other: URL | null): boolean {
  return !!one && !!other && one.protocol === other.protocol && one.port === other.port &&
    (one.hostname === other.hostname || (isLoopback(one) && isLoopback(other)));
}

/** Puts the target in the place of the proxy, which the client called `host`. A foreign origin stays foreign. */
export function addressedTo(target: URL, headers: Header[], host = ""): Header[] {
  const mapped = (origin: string) =>
    isSameOrigin(URL.parse(origin), URL.parse(`http://${host}`)) ? target.origin : origin;
  return headers.map(([name, value]) => {
    if (/^host$/i.test(name)) return [name, target.host];
    return [name, /^(?:origin|referer)$/i.test(name) ? value.replace(/^http:\/\/[^/?#]+/, mapped) : value];
  });
}

/** Whether a client that follows this response leaves the proxy for the target. */
export function leadsAround(target: URL, headers: Header[]): boolean {
  return headers.some(([name, value]) =>
    /^location$/i.test(name) && isSameOrigin(URL.parse(value.replace(/^\/\//, "http://")), target)
  );
}
