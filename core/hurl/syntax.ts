/** A `{{name}}`; `offset` is where the name starts in the source. */
export interface Placeholder {
  name: string;
  offset: number;
}

/** Text with its escapes decoded, interleaved with placeholders. */
export type Template = (string | Placeholder)[];

/** One logical line of a Hurl file. Every `leading + text`, in order, is the file. */
export interface Statement {
  /** The blank lines and comments above it. */
  leading: string;
  /** Its own characters, from the indentation to the line break. A body spans several lines. */
  text: string;
  /** Where `text` starts; 0 for a statement that Entroping added. */
  line: number;
  placeholders: Placeholder[];
}

export interface RequestLine extends Statement {
  method: string;
  url: Template;
}

export interface StatusLine extends Statement {
  /** Absent for `HTTP *`. */
  status?: number;
}

/** A header, parameter, cookie or option. */
export interface Field extends Statement {
  name: Template;
  value: Template;
}

/** A query or a filter; `end` is the source offset just after it. */
export interface Term {
  name: string;
  argument?: Template;
  end: number;
}

export interface Capture extends Statement {
  name: Template;
  query: Term;
  redact: boolean;
}

export interface Assert extends Statement {
  query: Term;
  filters: Term[];
  negated: boolean;
  predicate: string;
  /** The predicate's value as written, if it takes one. */
  operand?: string;
}

export interface Section<Name extends string, Item> {
  name: Name;
  header: Statement;
  items: Item[];
}

export type RequestSection = Section<"Query" | "Form" | "Multipart" | "Cookies" | "BasicAuth" | "Options", Field>;
export type ResponseSection = Section<"Captures", Capture> | Section<"Asserts", Assert>;

export interface Message<Start, S> {
  start: Start;
  headers: Field[];
  sections: S[];
  body?: Statement;
}

export interface Entry {
  request: Message<RequestLine, RequestSection>;
  response?: Message<StatusLine, ResponseSection>;
  /** The files that it makes Hurl read or write, relative to the test's folder. */
  files: Template[];
}

export interface Comment {
  text: string;
  line: number;
}

export interface HurlFile {
  entries: Entry[];
  /** The blank lines and comments after the last statement. */
  trailing: string;
  /** Each comment that has a line to itself. */
  comments: Comment[];
  /** It holds something that only Hurl can judge, or that not every Hurl knows, so Hurl may yet reject it. */
  doubtful: boolean;
}

/** Visits a request's or response's statements in order, but for those in the section named `except`. */
export function eachStatement(
  message: Message<Statement, Section<string, Statement>> | undefined,
  visit: (statement: Statement) => void,
  except?: string,
): void {
  if (!message) return;
  visit(message.start);
  for (const header of message.headers) visit(header);
  for (const { name, header, items } of message.sections) {
    if (name === except) continue;
    visit(header);
    for (const item of items) visit(item);
  }
  if (message.body) visit(message.body);
}

export function fieldsOf(entry: Entry, section: RequestSection["name"]): Field[] {
  return entry.request.sections.find(({ name }) => name === section)?.items ?? [];
}

export function capturesOf(entry: Entry): Capture[] {
  return entry.response?.sections.find((section) => section.name === "Captures")?.items ?? [];
}

/** The names that the entries capture, but for those that are templates. */
export function capturedBy(entries: Entry[] = []): string[] {
  return entries.flatMap(capturesOf).flatMap(({ name }) => literalOf(name) ?? []);
}

export function assertsOf(entry: Entry): Assert[] {
  return entry.response?.sections.find((section) => section.name === "Asserts")?.items ?? [];
}

/** The entry's last setting of an option, which is the one that counts. */
export function optionOf(entry: Entry, name: string): Field | undefined {
  return fieldsOf(entry, "Options").findLast((option) => option.name[0] === name);
}

/** The text of a template that has no placeholder. */
export function literalOf(template: Template | undefined): string | undefined {
  return template?.every((part) => typeof part === "string") ? template.join("") : undefined;
}

/** With `{{name}}` for each placeholder. */
export function writtenOf(template: Template): string {
  return template.map((part) => typeof part === "string" ? part : `{{${part.name}}}`).join("");
}
