// What Hurl prints. All of it may hold secrets in clear.

export const HURL_EXIT = { usage: 1, syntax: 2, runtime: 3, assert: 4 };

export interface NamedValue {
  name: string;
  value: string;
}

/** One request on the wire. An entry has several when it follows redirects. */
export interface HurlCall {
  request: { method: string; url: string; headers: NamedValue[] };
  response: { status: number; http_version: string; headers: NamedValue[] };
  timings: { begin_call: string; end_call: string };
}

/** One attempt at an entry. `index` counts from 1, and repeats under `retry` and `repeat`. */
export interface HurlEntryResult {
  index: number;
  calls: HurlCall[];
  captures: { name: string; value: unknown }[];
  asserts: { line: number; success: boolean; message?: string }[];
  curl_cmd?: string;
  time: number;
}

/** The line that `hurl --json` prints as a file ends. */
export interface HurlFileResult {
  entries: HurlEntryResult[];
  success: boolean;
  time: number;
}

export interface HurlMessage {
  title: string;
  line: number;
  column?: number;
  actual?: string;
  expected?: string;
  detail?: string;
}

const MESSAGE_HEAD = /^(?:error: )?(.+)\n *--> .+:(\d+):(\d+)\n/;

/** Takes apart one of Hurl's error displays: a title, a position, the source line, then what is wrong with it. */
export function parseMessage(display: string): HurlMessage {
  const [head, title, line, column] = MESSAGE_HEAD.exec(display) ?? [];
  if (!head || !title) return { title: display.trim(), line: 0 };
  const rows = display.slice(head.length).split("\n");
  const sourceAt = rows.findIndex((row) => /^ *\d+ \|/.test(row));
  // Of a failed `!=`, Hurl gives the forbidden value as the expected one.
  const forbids = /(?<!\snot)\s!=/.test(rows[sourceAt]?.replace(/"(?:[^"\\]|\\.)*"|\s#.*/g, "") ?? "");
  const explanation = rows.slice(sourceAt + 1)
    .map((row) => row.replace(/^ *\|/, "")).join("\n").trimEnd();
  const [, actual, expected] = /^ +actual: +([^]*)\n +expected: +([^]*)$/.exec(explanation) ?? [];
  const detail = actual === undefined ? explanation.replace(/^ *\^+ /, "").replace(/^ {3}/gm, "") : undefined;
  const statedActual = detail && /^actual value is <([^]*)>$/.exec(detail)?.[1];
  return {
    title,
    line: Number(line),
    column: Number(column) || undefined,
    actual: actual ?? statedActual,
    expected: forbids && expected ? `not ${expected}` : expected,
    detail: statedActual === undefined ? detail : undefined,
  };
}

/** Splits `--error-format long` output that ends with an error into that error and the response before it. */
export function parseDiagnostics(stderr: string): { response?: string; error: HurlMessage } {
  const errorStart = stderr.lastIndexOf("\nerror: ") + 1;
  const response = /^HTTP\/[\d.]+ \d+\n[^]*/m.exec(stderr.slice(0, errorStart))?.[0].trimEnd();
  return { response, error: parseMessage(stderr.slice(errorStart)) };
}

/** libcurl's words for a failed connection, without what differs from one try to the next. */
export function connectionCause({ detail }: HurlMessage): string | undefined {
  return detail?.replace(/^\(\d+\) | after \d+ ms/g, "");
}

/** What Hurl's `duration` query gives for the call: whole milliseconds. */
export function durationOf({ timings }: HurlCall): number {
  const microseconds = (time: string) => Date.parse(time) * 1000 + Number(time.slice(-4, -1));
  return Math.floor((microseconds(timings.end_call) - microseconds(timings.begin_call)) / 1000);
}
