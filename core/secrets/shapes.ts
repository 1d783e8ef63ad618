// What makes a name or a value a credential.

const CREDENTIAL_WORDS = new Set(
  ("auth authentication authorization bearer cookie credential csrf cvc cvv hotp jwt key otp pass passcode passphrase " +
    "pin pw pwd sess session sid sig signature totp xsrf").split(" "),
);
/** These also count when glued to another word, as in `accesstoken` or `JSESSIONID`. */
const CREDENTIAL_ENDING = /(?:token|secret|passw(?:or)?d|(?:api|access|private|secret)key|sess(?:ion)?id)$/;
/** Words that are ordinary alone. The `fa` is that of `2fa`. */
const CREDENTIAL_PHRASE =
  /\b(?:code ?verifier|(?:client|saml) ?assertion|saml ?response|(?:credit ?)?card ?(?:number|no)|(?:recovery|backup|m?fa|two ?factor|one ?time|sms|verification|security|reset) ?codes?)\b/i;

/** Keys of data, not of doors. */
const ORDINARY_KEY = /(?:sort|order|group|partition|primary|foreign|cache|idempotency|public|lookup)[-_ ]?keys?/gi;

/** Whether a whole word of the name is a credential word: `apiKey` and `X-Auth`, but not `author`. */
export function isCredentialName(name: string): boolean {
  const words = name.replace(ORDINARY_KEY, " ").match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  const isCredential = (word: string) => CREDENTIAL_WORDS.has(word) || CREDENTIAL_ENDING.test(word);
  return words.map((word) => word.toLowerCase())
    .some((word) => isCredential(word) || isCredential(word.replace(/s$/, ""))) ||
    CREDENTIAL_ENDING.test(name.toLowerCase()) || CREDENTIAL_PHRASE.test(words.join(" "));
}

/** Unlike `NOT_FOUND_404`, `SUMMER2024` or `step-2-of-3`. */
export function looksRandom(value: string): boolean {
  if (value.length < 12) return false;
  const start = value.slice(0, 200);
  const isWords = /^(?:(?:[a-z]+\d?|\d+)(?:[-_.]|$))+$|^(?:(?:[A-Z]+\d?|\d+)(?:[-_.]|$))+$/.test(start);
  return !isWords && (/\d/.test(start) || (start.match(/[A-Z]/g)?.length ?? 0) > start.length / 4);
}

/** The rest of a path such as an email links to. A plural, as in `/invites/…`, leads to an id instead. */
export const ONE_TIME_PATH =
  /(\/(?:(?:password|email|account)[-_]?)?(?:reset|verify|confirm|activate|activation|invite|magic|unsubscribe)(?:[-_]?(?:password|email|account|link))?\/|\/accept[-_]?invit(?:e|ation)\/)([\w.~%=+:/-]+)/gi;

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
