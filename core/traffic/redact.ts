// From the wire to what may be stored: decode, redact, and only then truncate.
import { decompress } from "../platform/compression.ts";
import { MEGABYTE } from "../platform/project_files.ts";
import { decoded } from "../policy/address.ts";
import { HARD_TO_GUESS, Redactor } from "../secrets/redactor.ts";
import { TOKEN_SHAPES } from "../secrets/shapes.ts";
import {
  type Body,
  type Exchange,
  type Header,
  headerOf,
  mapExchange,
  type RawBody,
  type RawExchange,
} from "./exchange.ts";
import { type Leaf, looksLikeJson, nameOf, replaceLeaves } from "./json_text.ts";

const DECODED_LIMIT = 16 * MEGABYTE;
/** Redaction reads this far past what is kept, so that no secret is cut in two. */
export const OVERSCAN = 64 * 1024;
/** Their values name nothing. */
const PLAIN_HEADER =
  /^(?:accept(?:-\w+)?|content-(?:type|length|encoding)|date|host|user-agent|connection|keep-alive|vary|server|cache-control|transfer-encoding)$/i;
const BINARY_TYPE = /^(?:image|audio|video|font)\/(?!svg)|pdf|zip|protobuf|grpc|wasm/;
/** Only `&` ends a field: a client may leave `;`, quotes and spaces unencoded. */
const FORM_FIELD = /((?:^|[?&])([\w.%[\]-]{1,80})=)([^&\r\n]*)/g;
const USER_FIELD = /\b(?:user(?:[-_]?name)?|login)(?:" ?: ?"|(?:\]|%5D)?=|>)([\w.-]{3,20})(?=["&<]|$)/gi;
const GRAPHQL_ARGUMENT = /(?:\\[nrt]|\b)(\w{1,80}) ?: ?\$(\w{1,80})/g;
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** One for each session: within it, a secret has the same numbered mask wherever it appears. */
export class TrafficRedactor {
  readonly #redactor: Redactor;
  /** How many secrets were first seen in a request. An earlier response may have held one under a harmless name. */
  broughtSecrets = 0;

  constructor(policyNames: string[], private bodyLimit: number, redactor = new Redactor(policyNames, true)) {
    this.#redactor = redactor;
  }

  /** Masks what gives itself away by its name, place or shape, and learns it. `finish` does the rest. */
  examine(raw: RawExchange): Exchange {
    const { method, status, requestHeaders, responseHeaders } = raw;
    const known = this.#redactor.known;
    const url = this.#url(raw.url);
    const request = {
      method,
      url,
      headers: requestHeaders.map(this.#header),
      body: this.#body(raw.requestBody, requestHeaders, true),
    };
    this.broughtSecrets += this.#redactor.known - known;
    return {
      captured_at: new Date(raw.startedAt).toISOString(),
      duration_ms: Math.round(raw.durationMs),
      request,
      response: status === undefined ? null : {
        status_code: status,
        headers: responseHeaders.map(this.#header),
        body: this.#body(raw.responseBody, responseHeaders),
      },
      stream: raw.isStream,
      error: raw.error,
      redacted: false,
    };
  }

  /** Masks every secret that is known by now, and cuts the bodies to size. */
  finish(examined: Exchange): Exchange {
    const exchange = this.#redactor.known > 0
      ? mapExchange(examined, (text) => this.#redactor.maskKnown(text))
      : { ...examined };
    for (const body of [exchange.request.body, exchange.response?.body]) {
      if (!body?.text || body.text.length <= this.bodyLimit) continue;
      // Cutting between words leaves no half of a secret that is learned later.
      body.text = body.text.slice(0, this.bodyLimit).replace(/[\w+/=.~%-]{1,400}$/, "").toWellFormed();
      body.truncated = true;
    }
    exchange.redacted = true;
    return exchange;
  }

  #url(url: string): string {
    const [, scheme = "", user = "", password, rest = url] = /^(\w+:\/\/)([^/?#:]*)(?::([^/?#]*))?@(.*)$/s.exec(url) ??
      [];
    if (password) this.#redactor.noteUser(user);
    if (scheme) this.#redactor.learn(password || user);
    return rest.includes("?") ? this.#form(scheme + rest) : this.#redactor.maskByContext(scheme + rest);
  }

  /** A form, or a URL with a query. */
  #form(text: string): string {
    const redactor = this.#redactor;
    this.#noteUsers(text);
    if (text.includes("variables=")) {
      const fields = new URLSearchParams(text.replace(/^\w+:[^?]*/, ""));
      try {
        this.#json(`{"query":${JSON.stringify(fields.get("query"))},"variables":${fields.get("variables")}}`);
      } catch {
        // Too deeply nested to learn from. The search below still covers it.
      }
    }
    const isTokenRequest = text.includes("grant_type=");
    return redactor.maskByContext(
      text.replace(
        FORM_FIELD,
        (whole, lead, name, value) =>
          redactor.isSecretName(decoded(name)) || (isTokenRequest && name === "code")
            ? lead + redactor.hide(value)
            : whole,
      ),
    );
  }

  #noteUsers(text: string): void {
    for (let found; (found = USER_FIELD.exec(text));) this.#redactor.noteUser(found[1] ?? "");
  }

  readonly #header = (header: Header): Header => {
    const [name, value] = header;
    const redactor = this.#redactor;
    if (PLAIN_HEADER.test(name)) return header;
    if (/^(?:set-)?cookie$/i.test(name)) {
      const cookies = /^set-/i.test(name) ? /^([^=;]*)(="?)([^;"]*)/ : /([^=;]*)(="?)([^;"]*)/g;
      return [
        name,
        value.replace(cookies, (_, cookie, equals, text) => cookie + equals + this.#secretIn(cookie.trim(), text)),
      ];
    }
    if (!redactor.isSecretName(name) || /^(?:www|proxy)-authenticate$|^access-control-|^sec-websocket-/i.test(name)) {
      return [name, redactor.maskByContext(value)];
    }
    const [, scheme = "", credentials = value] = /^((?:Bearer|Basic|Token|Digest|ApiKey|JWT) +)(.+)$/i.exec(value) ??
      [];
    const mask = redactor.hide(credentials);
    const [, user, password] = /^([^:]*):(.*)$/s.exec(/^basic/i.test(scheme) ? fromBase64(credentials) : "") ?? [];
    // Stored decoded, so that a frozen test can name the user. Some APIs take a key as the user.
    if (user === undefined || password === undefined) return [name, scheme + mask];
    const isKey = password.length < 2 || /^x-oauth/.test(password) ||
      (user.length >= 20 && HARD_TO_GUESS.test(user) && !user.includes("@"));
    if (!isKey) redactor.noteUser(user);
    return [name, `${scheme}${isKey ? redactor.hide(user) : redactor.maskByContext(user)}:${redactor.hide(password)}`];
  };

  /** A part of something secret may be an ordinary word, like a theme or a user's name, which stays readable elsewhere. */
  #secretIn(name: string, value: string): string {
    const isSecret = name === "value" || this.#redactor.isSecretName(name) || HARD_TO_GUESS.test(value);
    return isSecret ? this.#redactor.hide(value) : this.#redactor.maskInPlace(value);
  }

  #body(raw: RawBody | undefined, headers: Header[], isRequest = false): Body | null {
    if (!raw?.size) return null;
    const type = headerOf(headers, "content-type") ?? null;
    const body: Body = { content_type: type, size_bytes: raw.size, text: null, truncated: raw.bytes.length < raw.size };
    if (BINARY_TYPE.test(type?.toLowerCase() ?? "")) return body;
    try {
      const encoding = headerOf(headers, "content-encoding");
      const whole = encoding ? decompress(raw.bytes, encoding, DECODED_LIMIT) : raw.bytes;
      const bytes = whole.subarray(0, this.bodyLimit + OVERSCAN);
      body.truncated ||= bytes.length < whole.length;
      if (/^multipart\//i.test(type ?? "")) return (this.#learnParts(new TextDecoder().decode(whole)), body);
      const charset = type && /charset="?(?!utf-?8)([\w-]+)/i.exec(type)?.[1];
      const text = charset || body.truncated
        ? new TextDecoder(charset || "utf-8", { fatal: true }).decode(bytes, { stream: true })
        : utf8.decode(bytes);
      if (text.includes("\0")) return body;
      if (isRequest) this.#noteUsers(text);
      const masked = looksLikeJson(text)
        ? this.#json(text)
        : type?.includes("urlencoded")
        ? this.#form(text)
        : this.#redactor.maskByContext(text);
      // Masks are shorter than most secrets, so the part that was only read for safety could slip into what is kept.
      body.text = body.truncated ? masked.replace(/[^\s"&<>]{0,4000}$/, "") : masked;
    } catch {
      // What cannot be read cannot be redacted, so only its size is kept.
    }
    return body;
  }

  #json(text: string): string {
    const redactor = this.#redactor;
    let label = { text: "", parent: [] as Leaf["path"] };
    let first = "";
    const aliases = this.#secretAliases(text);
    const source = text.replace(TOKEN_SHAPES, (token) => redactor.hide(token));
    return replaceLeaves(source, (leaf) => {
      if (leaf.kind !== "string" && leaf.kind !== "number") return undefined;
      const name = nameOf(leaf);
      // As in {"name": "password", "value": "…"}.
      const isLabelled = name === "value" && redactor.isSecretName(label.text) &&
        label.parent.join() === leaf.path.slice(0, -1).join();
      if ((name === "name" || name === "key") && leaf.text.length < 80) {
        label = { text: leaf.text, parent: leaf.path.slice(0, -1) };
      }
      // As in [["Authorization", "…"]].
      const at = leaf.kind === "string" && typeof leaf.path.at(-2) === "number" ? leaf.path.at(-1) : undefined;
      const isPaired = at === 1 && /^[\w-]{1,80}$/.test(first) &&
        /^\s*\]/.test(source.slice(leaf.end, leaf.end + 80)) && redactor.isSecretName(first);
      const pairName = first;
      first = at === 0 ? leaf.text : "";
      let masked = leaf.text;
      if (aliases?.has(name)) masked = redactor.hide(leaf.text);
      else if (isPaired) {
        // A table's heading, such as ["key", "value"], looks the same.
        masked = /^[A-Za-z][a-z_]{0,11}$/.test(leaf.text)
          ? redactor.maskInPlace(leaf.text)
          : redactor.maskHeader(pairName, leaf.text);
      } else if (isLabelled || leaf.path.some((step) => typeof step === "string" && redactor.isSecretName(step))) {
        masked = this.#secretIn(name, leaf.text);
      } else if (leaf.kind === "string" && /[=<"]|:[ /]|^\//.test(leaf.text)) {
        masked = redactor.maskByContext(leaf.text);
      }
      return masked === leaf.text ? undefined : leaf.kind === "string" ? JSON.stringify(masked) : masked;
    });
  }

  /** Names that are secret in this JSON only: a token request's `code`, and the `p` of GraphQL's `password: $p`. */
  #secretAliases(json: string): Set<string> | undefined {
    if (!/"(?:variables|grant_?[tT]ype)"/.test(json)) return undefined;
    const aliases = new Set(/"authorization_code"/.test(json) ? ["code"] : []);
    for (const [, argument = "", variable = ""] of json.matchAll(GRAPHQL_ARGUMENT)) {
      if (this.#redactor.isSecretName(argument)) aliases.add(variable);
    }
    return aliases;
  }

  /** No part of it is stored, but its secrets may reappear elsewhere. */
  #learnParts(text: string): void {
    for (
      const [, name = "", value = ""] of text.matchAll(
        / name="([^"\r\n]*)"(?:[^\r\n]*\r\n){1,4}?\r\n([^]{0,8192}?)\r\n--/g,
      )
    ) {
      this.#redactor.learnNamed(name, value);
    }
  }
}

function fromBase64(text: string): string {
  try {
    return utf8.decode(Uint8Array.fromBase64(text));
  } catch {
    return "";
  }
}
