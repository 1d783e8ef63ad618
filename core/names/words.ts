// An API says what belongs together mostly through its names.
import pluralize from "pluralize";
import { remembering } from "../platform/remembering.ts";

/** Roles in which a user appears. */
const PERSON = /^(?:user|username|login|owner|collaborator|member|assignee|reviewer|author)$/;
const KEY_WORD = /^(?:id|ids|uuid|uid|guid|pk|name|slug|key|number|num|index|iid|code|handle|identifier)$/;
/** What schemas' names add to the thing that they describe. */
const DECORATION = /^(?:response|dto|model|read|out|output|public|resource|full|simple|detail|details|schema)$/;

/** In lower case: `petID`, `pet_id` and `pet-id` are all pet, id. */
export const wordsOf = remembering((name: string): string[] =>
  name.replace(/OAuth/g, "Oauth").match(/\p{Lu}+s?(?!\p{Ll})\d*|\p{Lu}?[^\P{L}\p{Lu}]+\d*|\d+/gu)?.map((word) =>
    word.toLowerCase()
  ) ?? []
);

export function snakeCase(name: string): string {
  return wordsOf(name).join("_");
}

/** For comparing names however they are spelled. */
export function plain(name: string): string {
  return wordsOf(name).join("");
}

/** Singular and in snake case: `pull-requests` is `pull_request`. */
export const nounOf = remembering((name: string): string => pluralize.singular(snakeCase(name)));

export function schemaNounOf(name: string): string {
  return nounOf(wordsOf(name).filter((word) => !DECORATION.test(word)).join("_"));
}

/** What a parameter or field names, and by what: `petId` is a pet by its id, and `owner` a user by no stated key. */
export const referentOf = remembering((name: string): { noun: string; by: string } => {
  const words = wordsOf(name.replace(/^([a-z]{3,})(name)$/, "$1_$2"));
  const by = KEY_WORD.test(words.at(-1) ?? "") ? words.at(-1) ?? "" : "";
  const noun = nounOf((by ? words.slice(0, -1) : words).join("_"));
  return { noun: PERSON.test(noun) ? "user" : noun, by: by === "ids" ? "id" : by };
});

export function isIdWord(word: string): boolean {
  return /^(?:id|uuid|uid|guid|pk|identifier)$/.test(word);
}

export function spoken(noun: string): string {
  return noun.replaceAll("_", " ");
}
