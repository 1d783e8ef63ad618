/** Matches the pieces in order, with `gap` between them. Each takes its first place for good, so nothing backtracks. */
export function wildcardPattern(pieces: string[], gap: ".*" | ".+", flags: string): RegExp {
  const [first, ...rest] = pieces.map((text) => text.replace(/[^\w-]/g, "\\$&"));
  const last = rest.pop();
  const middle = rest.map((text, at) => `(?=(${gap}?${text}))\\${at + 1}`).join("");
  return new RegExp(`^${first}${middle}${last === undefined ? "" : gap + last}$`, flags);
}
