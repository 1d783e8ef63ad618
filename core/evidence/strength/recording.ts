// What the one live run leaves to replay. It is unredacted, and stays in memory.
import { MEGABYTE } from "../../platform/project_files.ts";
import type { Exchange } from "../../replay/question.ts";
import type { Witness } from "../../run/execute.ts";
import type { RunnableTest } from "../../run/prepare.ts";
import { type BodyReading, headerOf, readBodyText } from "../../run/response_body.ts";

const BODY_LIMIT = MEGABYTE;

export interface Recorded {
  /** Of the request in the test. */
  line: number;
  method: string;
  url: string;
  exchange: Exchange;
  /** Its text only if that may be JSON. */
  reading: BodyReading;
}

export interface Recording {
  test: RunnableTest;
  responses: Recorded[];
}

/** Keeps each test's last attempt, by the test's index. */
export function recorder(recordings: Map<number, Recording>): Witness {
  return async (test, { requests, exchanges }, { hurl, redactor }) => {
    const responses: Recorded[] = [];
    for (const [at, { line, method, url }] of requests.entries()) {
      const exchange = exchanges.get(at);
      if (!exchange) continue;
      const isJson = /json/i.test(headerOf(exchange.call, "content-type"));
      const reading = mutable(await readBodyText(exchange.call, exchange.body, hurl), isJson);
      if ("text" in reading) redactor.learnFrom(reading.text);
      responses.push({ line, method, url, exchange, reading });
    }
    recordings.set(test.index, { test, responses });
  };
}

function mutable(reading: BodyReading, isJson: boolean): BodyReading {
  if (!("text" in reading) || reading.text === "") return reading;
  if (!isJson && !/^\s*[[{]/.test(reading.text)) return { undecodable: "not JSON" };
  const isLong = reading.text.length > BODY_LIMIT;
  return isLong ? { unseen: `the body is larger than the limit of ${BODY_LIMIT / MEGABYTE} MB` } : reading;
}
