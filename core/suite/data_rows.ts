// A test's data file: CSV, as spreadsheets save it and as people type it.
import { CsvError, parse } from "csv-parse/sync";
import { counted, grouped } from "../document/wording.ts";
import { countLines } from "../hurl/scanner.ts";
import { plainValue } from "../hurl/variables.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { nameComplaint, type Variables } from "./environment.ts";

export interface DataRow {
  file: string;
  line: number;
  /** In the order of the columns. The names of one column share one value, so it is secret under all or none. */
  variables: Variables;
}

interface CsvRecord {
  line: number;
  cells: string[];
}

const MOST_ROWS = 100_000;
const MOST_COLUMNS = 1000;
const SEPARATORS = [",", ";", "\t", "|"];
/** How far down the header may stand, below titles and blank rows. */
const HEAD_LINES = 20;
const NEEDS_ROWS = "The first row names the columns, and each row below it is one run of the test.";

/**
 * A column provides the `wanted` variable that it spells, whatever the case and spacing: `First Name` is `first_name`.
 * Problems never quote a row, which may hold a secret.
 */
export function parseRows(saved: string, file: string, wanted: string[]): DataRow[] {
  const lines = saved.split(/\r\n?|\n/);
  const spelled = Map.groupBy(wanted, plainName);
  const { separator, header } = findHeader(lines, spelled);
  if (!header) throw new ProblemError({ file, line: 1, message: "the data file is empty", hint: NEEDS_ROWS });
  const columns = columnsOf(header, file, spelled);
  // A spreadsheet keeps the spaces in a cell. Someone who pads the header pads the rows too, and does not mean them.
  const trim = header.cells.some((cell) => cell !== cell.trim());
  const records = recordsIn(lines, header.line, file, { delimiter: separator, trim }).slice(1);

  const problems: Problem[] = [];
  const rows = records.map(({ line, cells }): DataRow => {
    if (cells.length < columns.length || cells.length > header.cells.length) {
      const message = `this row has ${counted(cells.length, "value")}, but the header has ${columns.length}`;
      const hint = header.cells.length === 1 && /^-?[\d.]+,\d+$/.test(cells.join(separator))
        ? "Its decimal comma is read as a separator. Put double quotes around the number, or write it with a point."
        : `Give each column a value, and put double quotes around one that holds ${JSON.stringify(separator)}.`;
      problems.push({ file, line, message, hint });
    } else if (cells.slice(columns.length).some((cell) => cell.trim())) {
      problems.push({ file, line, message: "this row has a value in a column without a name", hint: NEEDS_ROWS });
    }
    const variables: Variables = new Map();
    for (const [at, names] of columns.entries()) {
      const value = plainValue(cells[at] ?? "");
      for (const name of names) variables.set(name, value);
    }
    return { file, line, variables };
  });
  if (rows.length === 0) {
    problems.push({ file, line: header.line, message: "no row follows the header", hint: NEEDS_ROWS });
  }
  if (problems.length > 0) throw new ProblemError(problems);
  return rows;
}

function plainName(name: string): string {
  return name.normalize().toLowerCase().replace(/[\s"_-]/g, "");
}

/** The first row that names a wanted variable, below nothing but titles; failing that, the first row of all. */
function findHeader(lines: string[], spelled: Map<string, string[]>): { separator: string; header?: CsvRecord } {
  const start = lines.findIndex((line) => /[^\s,;|"]/.test(line));
  let separators = SEPARATORS;
  let first;
  for (const [at, text] of start === -1 ? [] : lines.slice(start, start + HEAD_LINES).entries()) {
    const readings = separators.map((separator) => {
      const cells = cellsIn(text, separator);
      const filled = cells.filter((cell) => cell.trim());
      const matched = filled.filter((cell) => spelled.has(plainName(cell))).length;
      return { separator, header: { line: start + at + 1, cells }, matched, width: filled.length };
    });
    const [best] = readings.toSorted((a, b) => b.matched - a.matched || b.width - a.width);
    if (best?.matched) return best;
    first ??= best;
    // A title has one cell.
    separators = readings.filter(({ width }) => width <= 1).map(({ separator }) => separator);
  }
  return first ?? { separator: "," };
}

function cellsIn(line: string, delimiter: string): string[] {
  return parse(line, { delimiter, relax_quotes: true, skip_records_with_error: true })[0] ?? [];
}

/** For each column up to the last that has a name, the variables that it provides. */
function columnsOf({ line, cells }: CsvRecord, file: string, spelled: Map<string, string[]>): string[][] {
  const titles = cells.slice(0, cells.findLastIndex((cell) => cell.trim()) + 1).map((cell) =>
    cell.trim().replace(/^"(.*)"$/, "$1")
  );
  if (titles.length > MOST_COLUMNS) {
    const message = `the data file has more than the limit of ${grouped(MOST_COLUMNS)} columns`;
    throw new ProblemError({ file, line, message, hint: "Keep those that the test uses." });
  }
  const taken = new Set<string>();
  return titles.map((title) => {
    const loose = spelled.get(plainName(title))?.filter((name) => !titles.includes(name)) ?? [];
    const names = nameComplaint(title) ? loose : [title, ...loose];
    const repeated = names.find((name) => taken.has(name));
    if (repeated) {
      throw new ProblemError({ file, line, message: `two columns are named "${repeated}"`, hint: "Rename one." });
    }
    for (const name of names) taken.add(name);
    return names;
  });
}

/** The rows that are not blank, from `line` on. */
function recordsIn(
  lines: string[],
  line: number,
  file: string,
  dialect: { delimiter: string; trim: boolean },
): CsvRecord[] {
  const records: CsvRecord[] = [];
  const badQuote = () => {
    const hint = 'Close the value with ", and write a double quote inside it as "".';
    return new ProblemError({ file, line, message: "a quoted value in this row does not end as it should", hint });
  };
  const [edge, pad] = [`[${dialect.delimiter}]`, dialect.trim ? "[ \\t]*" : ""];
  const wellQuoted = new RegExp(`(?<=^|${edge})${pad}"[^"]*(?:""[^"]*)*"${pad}(?=${edge}|$)`, "g");
  const on_record = (cells: string[]) => {
    const end = cells.reduce((sum, cell) => sum + countLines(cell), line);
    // relax_quotes lets any later quote close a value, which would swallow the rows between.
    if (end > line && lines.slice(line - 1, end).join("\n").replace(wellQuoted, "").includes("\n")) throw badQuote();
    if (cells.some((cell) => cell.trim())) records.push({ line, cells });
    line = end + 1;
    if (records.length <= MOST_ROWS + 1) return undefined;
    const message = `the data file has more than the limit of ${grouped(MOST_ROWS)} rows`;
    throw new ProblemError({ file, line, message, hint: "Split it between several tests." });
  };
  try {
    const leniency = { record_delimiter: "\n", relax_column_count: true, relax_quotes: true };
    parse(lines.slice(line - 1).join("\n"), { ...dialect, ...leniency, on_record });
    return records;
  } catch (error) {
    throw error instanceof CsvError ? badQuote() : error;
  }
}
