import {
  capturesOf,
  eachStatement,
  type Entry,
  fieldsOf,
  type HurlFile,
  literalOf,
  optionOf,
  type Placeholder,
  type Statement,
} from "./syntax.ts";
import { FUNCTIONS } from "./template.ts";
import { quote } from "./write.ts";

/** A variable's characters, and whether Hurl should see them as a number, boolean or null instead of text. */
export interface Value {
  text: string;
  typed: boolean;
}

/** Types only what Hurl prints back unchanged: `00501`, `2.10` and `1e3` stay text. */
export function plainValue(text: string): Value {
  const isDecimal = /^\d+\.\d+$/.test(text) && String(Number(text)) === text.replace(/\.0$/, "");
  return { text, typed: isDecimal || /^(?:true|false|null|0|[1-9]\d*|-[1-9]\d{0,17})$/.test(text) };
}

/** Double quotes force text. */
export function valueOf(written: string): Value {
  return /^"[^]*"$/.test(written) ? { text: written.slice(1, -1), typed: false } : plainValue(written);
}

/** As the `variable` option spells it. */
export function assignment(name: string, { text, typed }: Value): string {
  return `${name}=${typed ? text : quote(text)}`;
}

/** A variables file cannot hold such a value; a `variable` option can. */
export function spansLines({ text }: { text: string }): boolean {
  return /[\r\n]/.test(text);
}

/** Hurl takes whatever lies between a value's outer quotes as it is. */
export function variablesFile(variables: Map<string, Value>): string {
  return [...variables].filter(([, value]) => !spansLines(value))
    .map(([name, { text, typed }]) => `${name}=${typed ? text : `"${text}"`}\n`).join("");
}

/** Follows which variables a file has set for itself, entry by entry. */
export class FileScope {
  readonly #set = new Set<string>();
  /** A capture with a templated name may have set anything. */
  #anything = false;
  /** The uses that no capture or option before them provides. */
  readonly needs: Placeholder[] = [];

  sets(name: string): boolean {
    return this.#anything || this.#set.has(name) || FUNCTIONS.has(name);
  }

  /** Takes in what precedes the sending of the request. False when the entry is certainly skipped. */
  enterRequest(entry: Entry): boolean {
    for (const option of fieldsOf(entry, "Options")) {
      this.#use(option);
      if (option.name[0] === "variable") this.#set.add(String(option.value[0]));
    }
    if (literalOf(optionOf(entry, "skip")?.value) === "true") return false;
    eachStatement(entry.request, this.#use, "Options");
    return true;
  }

  /** Hurl evaluates a response's captures before its asserts, whatever order they are written in. */
  enterResponse(entry: Entry): void {
    for (const capture of capturesOf(entry)) {
      this.#use(capture);
      const name = literalOf(capture.name);
      if (name === undefined) this.#anything = true;
      else this.#set.add(name);
    }
    eachStatement(entry.response, this.#use, "Captures");
  }

  readonly #use = ({ placeholders }: Statement): void => {
    for (const placeholder of placeholders) if (!this.sets(placeholder.name)) this.needs.push(placeholder);
  };
}

/** The variables that the file uses without setting them first. */
export function needsOf({ entries }: HurlFile): Set<string> {
  const scope = new FileScope();
  for (const entry of entries) if (scope.enterRequest(entry)) scope.enterResponse(entry);
  return new Set(scope.needs.map(({ name }) => name));
}
