/** Text, or only its beginning when the rest depends on a capture. */
export interface Known {
  text: string;
  complete: boolean;
}

/** Every spelling of a request's URL and path that a condition may be written against. */
export interface Address {
  urls: Known[];
  paths: Known[];
}

const UNKNOWN: Known = { text: "", complete: false };
const UNKNOWN_ADDRESS: Address = { urls: [UNKNOWN], paths: [UNKNOWN] };

/** Stands in for the unknown rest of a URL, so that the known part is normalised as it will be when sent. */
const REST = "entropingrest";

/**
 * The path counts with and without the path of each of `baseUrls`, and everything counts percent-encoded and decoded.
 * `addsQuery` says that Hurl will append parameters.
 */
export function addressOf(url: Known, baseUrls: string[], addsQuery = false): Address {
  const parsed = URL.parse(url.complete ? url.text : url.text + REST);
  if (!parsed || parsed.host.includes(REST)) return UNKNOWN_ADDRESS;
  const known = (text: string, complete: boolean) =>
    url.complete || !text.endsWith(REST) ? { text, complete } : { text: text.slice(0, -REST.length), complete: false };
  const path = known(parsed.pathname, true);
  const paths = [path];
  for (const base of baseUrls) {
    const prefix = URL.parse(base)?.pathname.replace(/\/+$/, "");
    if (prefix === undefined) continue;
    // A base URL that ends in a slash doubles the one that the test writes after it.
    const rest = path.text.slice(prefix.length).replace(/^\/+/, "/");
    if (path.text.startsWith(`${prefix}/`)) paths.push({ ...path, text: rest }, { ...path, text: prefix + rest });
    else if (path.complete && path.text === prefix) paths.push({ text: "/", complete: true });
    else if (!path.complete && prefix.startsWith(path.text)) paths.push(UNKNOWN);
  }
  return { urls: withDecoded([known(parsed.href, !addsQuery)]), paths: withDecoded(paths) };
}

function withDecoded(spellings: Known[]): Known[] {
  return spellings.flatMap((known) =>
    known.text.includes("%") ? [known, { ...known, text: decoded(known.text) }] : known
  );
}

export function decoded(text: string): string {
  // Throwing costs a hundred times as much as this look.
  if (!text.includes("%") || /%(?![\da-f]{2})/i.test(text)) return text;
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
