/** `make`, asked once for each list of arguments. */
export function remembering<Args extends (string | boolean | undefined)[], T>(
  make: (...args: Args) => T,
): (...args: Args) => T {
  const known = new Map<string, T>();
  return (...args) => {
    const key = args.join("\0");
    if (!known.has(key)) known.set(key, make(...args));
    return known.get(key) as T;
  };
}
