// Whether an answer describes the object that was made, and not a job, a container or a parent.
import type { Flat } from "../flatten.ts";
import type { Operation } from "../spec.ts";
import { successOf } from "./intent.ts";
import { nounOf, plain, schemaNounOf, wordsOf } from "../../names/words.ts";

/** Anything may have these, so they say nothing of what it is. */
const COMMON =
  /^(?:id|uuid|uid|pk|slug|code|status|state|type|kind|object|url|href|self|links|message|success|ok|(?:created|updated).*)$/;
const JOB = /^(?:task|job|operation|action|event)$/;

/** The fields that tell what kind of object this is. */
export function telling(names: Iterable<string>): string[] {
  return [...names].map(plain).filter((name) => !COMMON.test(name));
}

/**
 * Of the part of the maker's answer that holds a key. `known` are the fields that the object is known to have: those
 * that it is sent, and those that its GET shows.
 */
export function describes(
  { owner, path }: { owner: Flat; path: unknown[] },
  maker: Operation,
  noun: string,
  known: string[][],
): boolean {
  const kind = schemaNounOf(owner.name ?? "").replace(/_(?:v\d+|created?|result)$/, "").split("_").at(-1) ?? "";
  if (kind && plain(noun).endsWith(kind)) return true;
  // A job, a parent, or what holds a list of such objects.
  const isAnother = JOB.test(kind) || wordsOf(maker.path).some((word) => nounOf(word) === kind) ||
    owner.properties.keys().some((name) => name !== nounOf(name) && plain(noun).endsWith(plain(nounOf(name))));
  if (isAnother) return false;
  const names = telling(owner.properties.keys());
  // A bare key is the new object's, unless the answer is only a promise.
  if (names.every((name) => name === plain(String(path.at(-1))))) return successOf(maker)?.status !== "202";
  return known.some((others) => {
    const shared = names.filter((name) => others.includes(name)).length;
    return shared > 0 && shared * 2 >= Math.min(names.length, others.length);
  });
}
