// How requests get in: the spec's security schemes, and its operations for registering and logging in.
import { typeOf } from "../flatten.ts";
import type { Operation, Scheme } from "../spec.ts";
import { answerOf, requestOf, says, successOf } from "./intent.ts";
import { fieldsIn, type JsonPath } from "./keys.ts";
import type { Resources } from "./resources.ts";
import type { Step } from "./step.ts";
import { Dynamic, Obstacle, type Value, variable } from "./value.ts";
import { plain, snakeCase } from "../../names/words.ts";

/** What the setup file captures for every other test. */
export const SHARED_TOKEN = "generated_token";

const TOKEN_FIELDS = [
  "accesstoken",
  "token",
  "jwt",
  "authtoken",
  "access",
  "idtoken",
  "sessiontoken",
  "apikey",
  "key",
  "sessionid",
];

export class Access {
  /** `token` is where the answer holds it; without that, it comes as the scheme's cookie. */
  readonly login?: { operation: Operation; scheme: Scheme; token?: JsonPath };
  /** It is the login too, if it answers with a token and there is no other. */
  readonly register?: Operation;
  readonly #schemes: Scheme[];

  constructor(operations: Operation[], resources: Pick<Resources, "nounOf">) {
    this.#schemes = [...new Set(operations.flatMap(({ security }) => security.flat()))];
    const open = operations.filter((it) => it.method === "POST" && !it.path.includes("{") && takesPassword(it));
    const logins = open.filter((it) =>
      says(it, /\b(?:(?:log|sign) ?(?:in|on)|authenticate|auth|tokens?|sessions?)\b/) && !registers(it) &&
      !says(it, /reset|change|forgot|update/)
    );
    this.register = open.find((it) => registers(it)) ??
      open.find((it) => !logins.includes(it) && isOpen(it) && /^(?:user|account)$/.test(resources.nounOf(it)));
    const carriesToken = ({ kind, carrier }: Scheme) =>
      kind === "bearer" || (kind === "header" && /auth|token|session/i.test(carrier));
    this.login = [...logins, ...this.register ? [this.register] : []].flatMap((operation) => {
      const token = tokenIn(operation);
      const scheme = (token && this.#schemes.find(carriesToken)) ?? this.#schemes.find(({ kind }) => kind === "cookie");
      const isSet = token && scheme &&
        (scheme.kind !== "cookie" || !successOf(operation)?.headers.includes("set-cookie"));
      return scheme ? { operation, scheme, token: isSet ? token : undefined } : [];
    })[0];
    if (!this.login) this.register = undefined;
  }

  /** The schemes that tests use for this operation: the login's if it will do, else the first that are supported. */
  schemesFor(operation: Operation): Scheme[] {
    if (operation === this.register || operation === this.login?.operation) return [];
    const demands = operation.security.filter((all) => all.length > 0);
    const usable = demands.filter((all) => all.every(isSupported));
    const chosen = usable.find((all) => all.some((scheme) => this.isLoggedInto(scheme))) ?? usable[0];
    if (chosen || isOpen(operation)) return chosen ?? [];
    const { name, kind } = demands.flat().find((scheme) => !isSupported(scheme)) as Scheme;
    throw new Obstacle(
      `its security scheme ${name} is ${kind === "undefined" ? "not defined" : "of a kind that is not supported"}`,
      undefined,
      true,
    );
  }

  isLoggedInto(scheme: Scheme): boolean {
    return scheme === this.login?.scheme || (scheme.kind === "bearer" && this.login?.scheme.kind === "bearer");
  }

  credentialsFor(operation: Operation, token: Dynamic = variable(SHARED_TOKEN)): Step["credentials"] {
    return this.schemesFor(operation).map((scheme): [Scheme, Value[]] => {
      if (this.isLoggedInto(scheme)) return [scheme, [new Dynamic([...prefixFor(scheme), ...token.parts], "text")]];
      if (scheme.kind === "basic") return [scheme, [variable("username"), variable("password")]];
      const isKey = ({ kind }: Scheme) => /header|query|cookie/.test(kind);
      const isOnly = this.#schemes.filter(isKey).length === 1;
      return [scheme, [variable(scheme.kind === "bearer" ? "token" : isOnly ? "api_key" : keyVariable(scheme))]];
    });
  }
}

export function isSupported({ kind }: Scheme): boolean {
  return kind !== "unsupported" && kind !== "undefined";
}

export function isOpen({ security }: Operation): boolean {
  return security.length === 0 || security.some((all) => all.length === 0);
}

export function isLoginField(name: string): boolean {
  return /^(?:email|emailaddress|username|user|login|identifier|identity|name|password|passwd|pass)$/.test(plain(name));
}

function keyVariable({ name }: Scheme): string {
  const snake = snakeCase(name) || "api";
  return /key|token/.test(snake) ? snake : `${snake}_key`;
}

function registers(operation: Operation): boolean {
  return says(operation, /\b(?:register|registration|sign ?up)\b/);
}

function takesPassword(operation: Operation): boolean {
  return fieldsIn(requestOf(operation), "user").some(({ path }) => /^pass(?:word|wd)?$/i.test(String(path.at(-1))));
}

function tokenIn(operation: Operation): JsonPath | undefined {
  const answer = answerOf(operation);
  const fields = ["user", "auth", "authentication", "token", "session"].flatMap((noun) => fieldsIn(answer, noun))
    .filter(({ flat }) => typeOf(flat) === "string");
  return TOKEN_FIELDS.map((name) => fields.find(({ path }) => plain(String(path.at(-1))) === name)?.path).find(Boolean);
}

/** An API key in the Authorization header often has a word before it, which only the description gives. */
function prefixFor({ kind, carrier, description = "" }: Scheme): string[] {
  if (kind !== "header" || !/^authorization$/i.test(carrier)) return [];
  const word = /\bBearer\b/i.test(description)
    ? "Bearer"
    : /["'`: ](Token|JWT)(?:["'`]| +[<{[x$])/i.exec(description)?.[1];
  return word ? [`${word} `] : [];
}
