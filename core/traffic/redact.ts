// From the wire to what may be stored: decode, redact, and only then truncate.
import { decompress } from "../platform/compression.ts";
import { MEGABYTE } from "../platform/project_files.ts";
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
import { looksLikeJson, nameOf, replaceLeaves } from "./json_text.ts";

const DECODED_LIMIT = 16 * MEGABYTE;
/** Redaction reads this far past what is kept, so that no secret is cut in two. */
export const OVERSCAN = 64 * 1024;
/** Their values name nothing. */
const PLAIN_HEADER =
  /^(?:accept(?:-\w+)?|content-(?:type|length|encoding)|date|host|user-agent|connection|keep-alive|vary|server|cache-control|transfer-encoding)$/i;
const BINARY_TYPE = /^(?:image|audio|video|font)\/(?!svg)|pdf|zip|protobuf|grpc|wasm/;
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** One for each session: within it, a secret has the same numbered mask wherever it appears. */
export class TrafficRedactor {
  readonly #redactor: Redactor;
  /** How many secrets were first seen in a request. An earlier response may have held one under a harmless name. */
  broughtSecrets = 0;

  constructor(policyNames: string[], private bodyLimit: number) {
    this.#redactor = new Redactor(policyNames, true);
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
      body: this.#body(raw.requestBody, requestHeaders),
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
    if (scheme) this.#redactor.learn(password || user);
    return this.#redactor.maskByContext(scheme + rest);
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
    return [name, `${scheme}${isKey ? redactor.hide(user) : redactor.maskByContext(user)}:${redactor.hide(password)}`];
  };

  /** A part of something secret may be an ordinary word, like a theme or a user's name, which stays readable elsewhere. */
  #secretIn(name: string, value: string): string {
    const isSecret = name === "value" || this.#redactor.isSecretName(name) || HARD_TO_GUESS.test(value);
    return isSecret ? this.#redactor.hide(value) : this.#redactor.maskInPlace(value);
  }

  #body(raw: RawBody | undefined, headers: Header[]): Body | null {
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
      const masked = looksLikeJson(text) ? this.#json(text) : this.#redactor.maskByContext(text);
      // Masks are shorter than most secrets, so the part that was only read for safety could slip into what is kept.
      body.text = body.truncated ? masked.replace(/[^\s"&<>]{0,4000}$/, "") : masked;
    } catch {
      // What cannot be read cannot be redacted, so only its size is kept.
    }
    return body;
  }

  #json(text: string): string {
    const redactor = this.#redactor;
    let label = { text: "", parent: "" };
    return replaceLeaves(text.replace(TOKEN_SHAPES, (token) => redactor.hide(token)), (leaf) => {
      if (leaf.kind !== "string" && leaf.kind !== "number") return undefined;
      const name = nameOf(leaf);
      // As in {"name": "password", "value": "…"}.
      const isLabelled = name === "value" && redactor.isSecretName(label.text) &&
        label.parent === leaf.path.slice(0, -1).join();
      if (/^(?:name|key)$/.test(name) && leaf.text.length < 80) {
        label = { text: leaf.text, parent: leaf.path.slice(0, -1).join() };
      }
      let masked = leaf.text;
      if (isLabelled || leaf.path.some((step) => typeof step === "string" && redactor.isSecretName(step))) {
        masked = this.#secretIn(name, leaf.text);
      } else if (leaf.kind === "string" && /[=<"]|:[ /]/.test(leaf.text)) masked = redactor.maskByContext(leaf.text);
      return masked === leaf.text ? undefined : leaf.kind === "string" ? JSON.stringify(masked) : masked;
    });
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
