/** `make`, asked once for each list of arguments. A lone argument may be an object, which counts by its identity. */
export function remembering<Args extends [unknown] | (string | boolean | undefined)[], T>(
  make: (...args: Args) => T,
): (...args: Args) => T {
  const known = new Map<unknown, T>();
  return (...args) => known.getOrInsertComputed(make.length === 1 ? args[0] : args.join("\0"), () => make(...args));
}
