export const SAFETY_LABELS = ["read-only", "idempotent", "teardown-backed", "destructive"] as const;

const READING_METHODS = new Set(["GET", "HEAD", "OPTIONS", "TRACE", "QUERY"]);

export function isProtected(protectedNames: string[], environment: string): boolean {
  return protectedNames.some((name) => name.toLowerCase() === environment.toLowerCase());
}

/** Why a test with this safety label and these methods may not run in a protected environment, if it may not. */
export function blockedReason(
  label: string | undefined,
  methods: string[],
): { detail: string; hint: string } | undefined {
  const safety = SAFETY_LABELS.find((known) => known === label?.toLowerCase().replace(/[_ ]/g, "-"));
  if (safety === "destructive") return { detail: "the test is labelled destructive", hint: "Run it elsewhere." };
  const writes = [...new Set(methods)].filter((method) => !READING_METHODS.has(method));
  if (safety || (!label && writes.length === 0)) return undefined;
  return {
    detail: label ? `"${label}" is not a safety label` : `the test sends ${writes.join(", ")} and has no safety label`,
    hint: "If it is safe here, label it # entroping: safety=read-only, idempotent or teardown-backed.",
  };
}
