// Judges samples against gates, as a run would have judged the same responses.
import type { Metadata } from "../../hurl/metadata.ts";
import type { HurlRunner } from "../../hurl/runner.ts";
import type { Contract } from "../../openapi/contract.ts";
import { MEGABYTE } from "../../platform/project_files.ts";
import { ProblemError } from "../../problems/problem.ts";
import { type Answer, HURL_STOPPED } from "../../replay/replay.ts";
import { ReplayQueue } from "../../replay/replay_queue.ts";
import type { Variables } from "../../suite/environment.ts";
import { type Address, addressOf, type Known } from "../address.ts";
import { matches } from "../condition.ts";
import type { Gate } from "../gate.ts";
import { Examination, hasMask, unjudged } from "./ask.ts";
import type { Sample } from "./sample.ts";

export const VERDICTS = ["pass", "warn", "block"] as const;
export type Verdict = typeof VERDICTS[number];

/** Memory and the number of Hurl processes depend on these, not on the number of samples. */
const BATCH = { samples: 500, characters: 8 * MEGABYTE };

/** Gates that Hurl has accepted, and what they may need. */
export interface Judge {
  gates: Gate[];
  hurl: HurlRunner;
  variables: Variables;
  secretNames: string[];
  contract?: Contract;
  signal?: AbortSignal;
}

/** A gate that matched, or may have. Hurl's words in `answer` are not yet redacted. */
export interface Ruling {
  gate: Gate;
  answer: Answer;
}

export function idsWith(verdict: Answer["verdict"], rulings: Ruling[]): string[] {
  return rulings.filter(({ answer }) => answer.verdict === verdict).map(({ gate }) => gate.info.id);
}

/** What the gates that failed add up to. */
export function verdictOf(rulings: Ruling[]): Verdict {
  const fails = (level: string) =>
    rulings.some(({ gate, answer }) => answer.verdict === "failed" && gate.info.enforcement === level);
  return fails("block") ? "block" : fails("warn") ? "warn" : "pass";
}

/** Yields each item with its rulings, in order. Hurl works on one batch while the next is read. */
export async function* judgeAll<Item extends { sample: Sample }>(
  judge: Judge,
  items: Iterable<Item>,
): AsyncGenerator<[Item, Ruling[]]> {
  let earlier: Promise<[Item, Ruling[]][]> | undefined;
  for (const batch of batchesOf(items)) {
    const queue = new ReplayQueue(judge.hurl);
    const judged = Promise.all(
      batch.map(async (item): Promise<[Item, Ruling[]]> => [item, await rulingsOn(item.sample, judge, queue)]),
    );
    // It is awaited in its turn, and may fail before that.
    judged.catch(() => {});
    queue.flush();
    yield* await earlier ?? [];
    earlier = judged;
  }
  yield* await earlier ?? [];
}

function* batchesOf<Item extends { sample: Sample }>(items: Iterable<Item>): Generator<Item[]> {
  let [batch, characters]: [Item[], number] = [[], 0];
  for (const item of items) {
    characters += String(item.sample.body).length;
    if (batch.push(item) < BATCH.samples && characters < BATCH.characters) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  yield batch;
}

async function rulingsOn(sample: Sample, judge: Judge, queue: ReplayQueue): Promise<Ruling[]> {
  const { method, tags = [], meta = new Map(), variables } = sample;
  const baseUrls = [variables, judge.variables].flatMap((given) => given?.get("base_url")?.text ?? []);
  const base = baseUrls.find((url) => /^https?:/i.test(url) && URL.canParse(url)) ?? "http://localhost";
  const url = sample.url.startsWith("/") ? base.replace(/\/+$/, "") + sample.url : sample.url;
  const variable = (name: string) => variables?.get(name) ?? judge.variables.get(name);
  const examination = new Examination({ ...sample, url }, baseUrls, variable, queue);
  const metadata: Metadata = { tags, values: meta, locks: [], lines: new Map(), problems: [] };
  let address: Address | undefined;

  const ask = ({ assert }: Gate) =>
    assert
      ? examination.ask(assert)
      : judge.contract
      ? examination.askContract(judge.contract, judge.hurl)
      : unjudged("there is no OpenAPI spec");
  const rule = async (gate: Gate, isCertain: boolean) => {
    const answer = isCertain ? await ask(gate) : unjudged("its condition reads a redacted part of the URL");
    if (answer !== HURL_STOPPED && !judge.signal?.aborted) return { gate, answer };
    throw new ProblemError({ message: "Hurl was stopped before it had judged everything", hint: "Run it again." });
  };
  return await Promise.all(judge.gates.flatMap((gate) => {
    const match = matches(gate.condition, metadata, method, () => address ??= maskedAddress(url, baseUrls));
    return match === false ? [] : rule(gate, match === true);
  }));
}

function maskedAddress(url: string, baseUrls: string[]): Address {
  const { urls, paths } = addressOf({ text: url, complete: true }, baseUrls);
  const known = ({ text, complete }: Known) => ({ text, complete: complete && !hasMask(text) });
  return { urls: urls.map(known), paths: paths.map(known) };
}
