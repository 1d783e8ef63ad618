import type * as z from "zod/mini";
import { type $ZodIssue, toDotPath } from "zod/v4/core";
import { ProblemError } from "../problems/problem.ts";

/** Throws what is wrong, in words that let a model mend it. */
export function parseReply<Reply>(text: string, schema: z.ZodMiniType<Reply>): Reply {
  const result = schema.safeParse(jsonIn(text), { reportInput: true });
  if (result.success) return result.data;
  throw new ProblemError(
    result.error.issues.map((issue) => ({ message: `${toDotPath(issue.path) || "the reply"} ${faultOf(issue)}` })),
  );
}

/** A model that is not held to the schema may think aloud first, or put the JSON in a fence or between sentences. */
function jsonIn(text: string): unknown {
  // Some templates open the thought for the model, so that only its end is in the reply.
  const answer = text.replace(/^[^]*?<\/think>(?![^"\n{]*")/, "");
  const fenced = [...answer.matchAll(/^```(?:json)?\s*\n(\{[^]*?\})\s*\n```/gim)].at(-1)?.[1];
  try {
    return JSON.parse(fenced ?? answer.slice(Math.max(answer.search(/\{\s*"/), 0), answer.lastIndexOf("}") + 1));
  } catch {
    throw new ProblemError({ message: "the reply is not valid JSON" });
  }
}

function faultOf(issue: $ZodIssue): string {
  if (issue.code === "unrecognized_keys") return `must not have ${issue.keys.join(", ")}`;
  if (issue.input === undefined) return "is missing";
  switch (issue.code) {
    case "invalid_type":
      return `must be of type ${issue.expected}`;
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}`;
    case "invalid_union":
      return "must be a string, a number, a boolean or null";
    case "too_big":
      return `must have at most ${issue.maximum} ${issue.origin === "string" ? "characters" : "items"}`;
    case "too_small":
      return "must not be empty";
    default:
      return "does not fit the schema";
  }
}
