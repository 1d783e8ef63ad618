import { type HurlFileResult, type HurlMessage, parseDiagnostics, parseMessage } from "../hurl/output.ts";
import { type FileEnd, type HurlRunner, type Playback, REPLAY_URL } from "../hurl/runner.ts";
import type { Question } from "./question.ts";

export type Answer =
  | { verdict: "passed" }
  | { verdict: "failed"; message: HurlMessage }
  | { verdict: "unjudged"; reason: string };

const PASSED: Answer = { verdict: "passed" };

/** Hurl copies a file's lines for each error it displays, so short files keep many failures cheap. */
const ENTRIES_PER_FILE = 25;

/** Has one Hurl process answer all the questions, in order. `entriesPerFile` of 1 isolates a syntax error. */
export async function replay(
  hurl: HurlRunner,
  questions: Omit<Question, "key">[],
  entriesPerFile = ENTRIES_PER_FILE,
): Promise<Answer[]> {
  const files: string[] = [];
  const playbacks: Playback[] = [];
  for (const [at, { assert, variables, playback }] of questions.entries()) {
    // HEAD lets recorded framing headers, such as Content-Length, be played back without their body.
    const request = `${playback.bodyPath ? "GET" : "HEAD"} {{${REPLAY_URL}}}/${at}\n`;
    const options = variables.length > 0 ? `[Options]\n${variables.map((pair) => `variable: ${pair}\n`).join("")}` : "";
    const file = Math.floor(at / entriesPerFile);
    files[file] = `${files[file] ?? ""}${request}${options}HTTP 200\n[Asserts]\n${assert}`;
    playbacks.push(playback);
  }
  const answers = new Array<Answer>(questions.length).fill({ verdict: "unjudged", reason: "the replay was stopped" });
  for (const end of await hurl.replay(files, playbacks)) {
    const first = end.position * entriesPerFile;
    const count = Math.min(entriesPerFile, questions.length - first);
    answersIn(end, count).forEach((answer, at) => answers[first + at] = answer);
  }
  return answers;
}

/** Version, status, then the question's own. */
const ASSERTS_PER_ENTRY = 3;

function answersIn(end: FileEnd, count: number): Answer[] {
  const unjudged = (reason: string): Answer => ({ verdict: "unjudged", reason });
  if (end.kind === "syntax") {
    const { title, detail } = parseDiagnostics(end.stderr).error;
    return new Array(count).fill(unjudged(`${SYNTAX_REASON}${detail ?? title}`));
  }
  if (end.kind !== "ran") return new Array(count).fill(unjudged("Hurl stopped during the replay"));
  return (JSON.parse(end.json) as HurlFileResult).entries.map(({ asserts }) => {
    const own = asserts[ASSERTS_PER_ENTRY - 1];
    if (!own) return unjudged("the recorded response could not be played back");
    return own.success ? PASSED : { verdict: "failed", message: parseMessage(own.message ?? "") };
  });
}

/** Starts the reason of an answer whose assert Hurl could not parse. */
export const SYNTAX_REASON = "Hurl cannot parse it: ";
