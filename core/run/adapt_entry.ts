import { withOption, withoutOptions } from "../hurl/edit.ts";
import { assertsOf, capturesOf, type Entry, literalOf, optionOf, type Template } from "../hurl/syntax.ts";
import type { Known } from "../policy/address.ts";

/**
 * The entry as it is run: without the options that would write into Hurl's result streams, none of which changes a
 * request, and not following a redirect that it expects to see.
 */
export function adapted(entry: Entry, followRedirects: boolean, render: (template: Template) => Known): Entry {
  const quiet = withoutOptions(entry, ({ name: [name], value }) => {
    return name === "output" ? render(value).text === "-" : /^(?:verbose|very-verbose|verbosity)$/.test(String(name));
  });
  const decidesItself = optionOf(entry, "location") || optionOf(entry, "location-trusted");
  return followRedirects && !decidesItself && expectsRedirect(entry) ? withOption(quiet, "location", "false") : quiet;
}

function expectsRedirect(entry: Entry): boolean {
  const { start, headers = [] } = entry.response ?? {};
  if (start?.status !== undefined) return start.status >= 300 && start.status < 400;
  const isLocation = (name: Template | undefined) => literalOf(name)?.toLowerCase() === "location";
  const statusChecks = assertsOf(entry).filter(({ query, negated }) => query.name === "status" && !negated);
  if (statusChecks.length > 0) {
    return statusChecks.some(({ predicate, operand }) =>
      /^(?:(?:==|>=?|matches|startsWith)\D*3|>299)/.test(predicate + operand)
    );
  }
  const checks = [...capturesOf(entry), ...assertsOf(entry).filter(({ negated }) => !negated)];
  return headers.some(({ name }) => isLocation(name)) ||
    checks.some(({ query }) => query.name === "header" && isLocation(query.argument));
}
