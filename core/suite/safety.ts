export const SAFETY_LABELS = ["read-only", "idempotent", "teardown-backed", "destructive"] as const;

const READING_METHODS = new Set(["GET", "HEAD", "OPTIONS", "TRACE", "QUERY"]);

export function isProtected(protectedNames: string[], environment: string): boolean {
  return protectedNames.some((name) => name.toLowerCase() === environment.toLowerCase());
}

export function safetyOf(label: string | undefined): typeof SAFETY_LABELS[number] | undefined {
  return SAFETY_LABELS.find((known) => known === label?.toLowerCase().replace(/[_ ]/g, "-"));
}

export function isWriting(method: string): boolean {
  return !READING_METHODS.has(method);
}

/** Why a test with this safety label and these methods may not run in a protected environment, if it may not. */
export function blockedReason(
  label: string | undefined,
  methods: string[],
): { detail: string; hint: string } | undefined {
  const safety = safetyOf(label);
  if (safety === "destructive") return { detail: "the test is labelled destructive", hint: "Run it elsewhere." };
  const writes = [...new Set(methods)].filter(isWriting);
  if (safety || (!label && writes.length === 0)) return undefined;
  return {
    detail: label ? `"${label}" is not a safety label` : `the test sends ${writes.join(", ")} and has no safety label`,
    hint: "If it is safe here, label it # entroping: safety=read-only, idempotent or teardown-backed.",
  };
}
