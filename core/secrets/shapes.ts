// What makes a name or a value a credential.

const CREDENTIAL_WORDS = new Set(
  ("auth authorization bearer cookie credential csrf cvc cvv jwt key otp pass passcode passphrase pin pw pwd " +
    "sess session sid sig signature xsrf").split(" "),
);
/** These also count when glued to another word, as in `accesstoken` or `JSESSIONID`. */
const CREDENTIAL_ENDING = /(?:token|secret|passw(?:or)?d|(?:api|access|private|secret)key|sess(?:ion)?id)$/;

/** Keys of data, not of doors. */
const ORDINARY_KEY = /(?:sort|order|group|partition|primary|foreign|cache|idempotency|public|lookup)[-_ ]?keys?/gi;

/** Whether a whole word of the name is a credential word: `apiKey` and `X-Auth`, but not `author`. */
export function isCredentialName(name: string): boolean {
  const words = name.replace(ORDINARY_KEY, " ").match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  const isCredential = (word: string) => CREDENTIAL_WORDS.has(word) || CREDENTIAL_ENDING.test(word);
  return words.map((word) => word.toLowerCase())
    .some((word) => isCredential(word) || isCredential(word.replace(/s$/, ""))) ||
    CREDENTIAL_ENDING.test(name.toLowerCase());
}

const TOKEN_PREFIX = String
  .raw`(?:sk-|[sr]k_(?:live|test|proj)_|gh[pousr]_|github_pat_|glpat-|hf_|npm_|xox[abprs]-|ya29\.|AIza)`;

export function hasTokenPrefix(value: string): boolean {
  return new RegExp(`^(?:${TOKEN_PREFIX}|AKIA|ASIA)`).test(value);
}

/** Tokens that are recognisable anywhere. Each must start a word, so `task-123` is not an `sk-` key. */
export const TOKEN_SHAPES = new RegExp(
  String.raw`(?<![\w-])(?:${TOKEN_PREFIX}[\w-]{12,}|A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{6,}\.[\w-]{4,}\.[\w-]*)` +
    String.raw`|(?<=\bBearer )(?=[\w.~+/-]{0,64}\d)[\w.~+/-]{8,}=*` +
    String.raw`|-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)`,
  "g",
);
