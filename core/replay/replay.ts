import { type HurlFileResult, type HurlMessage, parseDiagnostics, parseMessage } from "../hurl/output.ts";
import { type FileEnd, type HurlRunner, type Playback, REPLAY_URL } from "../hurl/runner.ts";
import { countLines } from "../hurl/scanner.ts";
import type { Question } from "./question.ts";

export type Answer =
  | { verdict: "passed" }
  | { verdict: "failed"; message: HurlMessage }
  /** `unparsable` says that the fault is in the assert's text. */
  | { verdict: "unjudged"; reason: string; unparsable?: true };

const PASSED: Answer = { verdict: "passed" };
export const HURL_STOPPED: Answer = { verdict: "unjudged", reason: "Hurl stopped during the replay" };

/** Hurl copies a file's lines for each error it displays, so short files keep many failures cheap. */
const QUESTIONS_PER_FILE = 50;

/** Has one Hurl process answer all the questions, in order. One question per file isolates a syntax error. */
export async function replay(hurl: HurlRunner, questions: Question[], perFile = QUESTIONS_PER_FILE): Promise<Answer[]> {
  const playbacks: Playback[] = [];
  const scripts: Script[] = [];
  for (let first = 0; first < questions.length; first += perFile) {
    scripts.push(scriptFor(questions.slice(first, first + perFile), playbacks));
  }
  const ends = await hurl.replay(scripts.map(({ text }) => text), playbacks);
  return scripts.flatMap(({ lines }, position) => answersIn(ends.find((end) => end.position === position), lines));
}

/** A Hurl file, and the lines on which it asks each question. */
interface Script {
  text: string;
  lines: [first: number, last: number][];
}

/** Adds the responses that the script requests to `playbacks`. */
function scriptFor(questions: Question[], playbacks: Playback[]): Script {
  const script: Script = { text: "", lines: [] };
  let written = 0;
  const write = (text: string): Script["lines"][number] => {
    script.text += text;
    return [written + 1, written += countLines(text)];
  };
  /** Writes the request that the questions share, and gives what spells each of them. */
  const request = (sharing: Question[]) => {
    const playback = sharing[0]?.playback ?? { headers: "" };
    // HEAD lets recorded framing headers, such as Content-Length, be played back without their body.
    write(`${playback.body ? "GET" : "HEAD"} {{${REPLAY_URL}}}/${playbacks.push(playback) - 1}\n[Options]\n`);
    // Several gates may read one body, which Hurl then parses once.
    const names = new Map<string, string>();
    for (const { variables, fact } of sharing) {
      for (const variable of variables) write(`variable: ${variable}\n`);
      if (fact === undefined || names.has(fact)) continue;
      names.set(fact, `entroping_${names.size}`);
      write(`variable: ${names.get(fact)}=${fact}\n`);
    }
    write("HTTP 200\n");
    return ({ assert, fact }: Question) => fact === undefined ? assert : `variable "${names.get(fact)}"${assert}`;
  };
  // Questions that read nothing but their own fact share one request.
  const entries = Map.groupBy(
    questions.entries(),
    ([at, { variables, playback, captures }]) => playback || captures || variables.length > 0 ? at : -1,
  );
  for (const entry of entries.values()) {
    for (const capture of entry[0]?.[1].captures ?? []) {
      const spell = request([capture]);
      write(`[Captures]\n${capture.name}: ${spell(capture)}`);
    }
    const spell = request(entry.map(([, question]) => question));
    write("[Asserts]\n");
    for (const [at, question] of entry) script.lines[at] = write(spell(question));
  }
  return script;
}

function answersIn(end: FileEnd | undefined, lines: Script["lines"]): Answer[] {
  if (end?.kind === "syntax") {
    const { title, detail = title } = parseDiagnostics(end.stderr).error;
    return lines.map(() => ({ verdict: "unjudged", reason: detail, unparsable: true }));
  }
  if (end?.kind !== "ran") return lines.map(() => HURL_STOPPED);
  const { entries }: HurlFileResult = JSON.parse(end.json);
  const asserts = new Map(entries.flatMap(({ asserts }) => asserts.map((assert) => [assert.line, assert] as const)));
  return lines.map(([first, last]) => {
    let assert;
    for (let line = first; line <= last; line++) assert ??= asserts.get(line);
    if (!assert) return { verdict: "unjudged", reason: "the recorded response could not be played back" };
    return assert.success ? PASSED : { verdict: "failed", message: parseMessage(assert.message ?? "") };
  });
}
