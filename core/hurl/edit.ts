// Edits return a new entry and leave the parsed one as it was.
import type { Assert, Entry, Field, Statement } from "./syntax.ts";

function added(text: string): Statement {
  return { leading: "", text: `${text}\n`, line: 0, placeholders: [] };
}

const ANY_STATUS = added("HTTP *");
const ASSERTS_HEADER = added("[Asserts]");
const OPTIONS_HEADER = added("[Options]");

/** Appends to the entry's asserts, adding the section, and a response that accepts any status, where missing. */
export function withAsserts(entry: Entry, asserts: Assert[]): Entry {
  if (asserts.length === 0) return entry;
  const response = entry.response ?? { start: ANY_STATUS, headers: [], sections: [] };
  const sections = response.sections.map((section) =>
    section.name === "Asserts" ? { ...section, items: [...section.items, ...asserts] } : section
  );
  if (!sections.some(({ name }) => name === "Asserts")) {
    sections.push({ name: "Asserts", header: ASSERTS_HEADER, items: asserts });
  }
  return { ...entry, response: { ...response, sections } };
}

/** The option comes before the entry's own, which can therefore override it. */
export function withOption(entry: Entry, name: string, value: string): Entry {
  const option: Field = { ...added(`${name}: ${value}`), name: [name], value: [value] };
  const hasOptions = entry.request.sections.some((section) => section.name === "Options");
  const sections = hasOptions
    ? entry.request.sections
    : [...entry.request.sections, { name: "Options" as const, header: OPTIONS_HEADER, items: [] }];
  return editOptions({ ...entry, request: { ...entry.request, sections } }, (options) => [option, ...options]);
}

export function withoutOptions(entry: Entry, unwanted: (option: Field) => boolean): Entry {
  return editOptions(entry, (options) => options.filter((option) => !unwanted(option)));
}

function editOptions(entry: Entry, edit: (options: Field[]) => Field[]): Entry {
  if (entry.request.sections.length === 0) return entry;
  const sections = entry.request.sections.map((section) =>
    section.name === "Options" ? { ...section, items: edit(section.items) } : section
  );
  return { ...entry, request: { ...entry.request, sections } };
}
