export const SAFETY_LABELS = ["read-only", "idempotent", "teardown-backed", "destructive"] as const;

const READING_METHODS = new Set(["GET", "HEAD", "OPTIONS", "TRACE", "QUERY"]);

export function isProtected(protectedNames: string[], environment: string): boolean {
  return protectedNames.some((name) => name.toLowerCase() === environment.toLowerCase());
}

/** Why a test with this safety label and these methods may not run in a protected environment, if it may not. */
export function blockedReason(label: string | undefined, methods: string[]): string | undefined {
  const safety = SAFETY_LABELS.find((known) => known === label?.toLowerCase().replaceAll("_", "-"));
  if (safety === "destructive") return "the test is labelled destructive";
  const writes = [...new Set(methods)].filter((method) => !READING_METHODS.has(method));
  if (safety || writes.length === 0) return undefined;
  return `the test sends ${writes.join(", ")} and has ${
    label ? `the unknown safety label "${label}"` : "no safety label"
  }`;
}
