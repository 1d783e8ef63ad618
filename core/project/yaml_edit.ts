// Changes one value in a YAML file that a person wrote, and keeps every other byte.
import { isCollection, isMap, isNode, isPair, isScalar, type Node, parseDocument, stringify } from "yaml";
import { toDotPath } from "zod/v4/core";
import { ProblemError } from "../problems/problem.ts";

type Step = string | number;
type Splice = [start: number, end: number, text: string];

/** The file has been within the limits of `parseYaml`. */
const UNLIMITED = { maxAliasCount: -1 };

/**
 * The text with `value` at `path`. Missing parents are added, and an index past a list's end appends to it. `saved`
 * is valid YAML, with its byte-order mark if it has one.
 */
export function withValue(saved: string, file: string, path: Step[], value: string): string {
  const bom = saved.startsWith("\uFEFF") ? "\uFEFF" : "";
  const source = saved.slice(bom.length);
  const parse = (text: string) => parseDocument(text.replace(/\r(?!\n)/g, "\n"), { merge: true, logLevel: "silent" });
  const document = parse(source);
  const splice = spliceFor(source, document.contents, path, value);
  if (splice) {
    const [start, end, text] = splice;
    const lineBreak = /\r\n?|\n/.exec(source)?.[0] ?? "\n";
    const edited = source.slice(0, start) + text.replaceAll("\n", lineBreak) + source.slice(end);
    // An anchor or a merge key can carry the change to other fields.
    const [got, wanted] = [parse(edited), assigned(document.toJS(UNLIMITED), path, value)];
    if (got.errors.length === 0 && JSON.stringify(got.toJS(UNLIMITED)) === JSON.stringify(wanted)) return bom + edited;
  }
  throw new ProblemError({
    file,
    message: `${toDotPath(path)} is written in a way that cannot be edited safely, as with an anchor or an alias`,
    hint: `Write it out in full, or set it to ${value} by hand.`,
  });
}

function assigned(data: unknown, [step, ...rest]: Step[], value: string): unknown {
  if (step === undefined) return value;
  const copy = typeof step === "number" ? Array.from(Object(data)) : { ...Object(data) };
  return Object.assign(copy, { [step]: assigned(copy[step], rest, value) });
}

function spliceFor(source: string, node: unknown, path: Step[], value: string, isJson?: boolean): Splice | undefined {
  const [step, ...rest] = path;
  if (!isCollection(node) || step === undefined || isMap(node) !== (typeof step === "string")) return undefined;
  isJson ??= Boolean(node.flow);
  const child: unknown = node.get(step, true);
  if (isCollection(child)) return spliceFor(source, child, rest, value, isJson);

  const last: unknown = node.items.at(-1);
  const model = child ?? (isPair(last) ? undefined : last);
  const quoting = isScalar(model) && (model.type === "QUOTE_SINGLE" || model.type === "QUOTE_DOUBLE") && model.type;
  const inline = (steps: Step[]) => {
    const data = assigned(undefined, steps.map((it) => typeof it === "number" ? 0 : it), value);
    if (isJson) return JSON.stringify(data);
    // Inside brackets, so that it is quoted as it must be there.
    const style = { defaultStringType: quoting || "PLAIN", defaultKeyType: "PLAIN", collectionStyle: "flow" } as const;
    return stringify([data], { ...style, lineWidth: 0 }).trim().slice(1, -1).trim();
  };
  const unit = /^( +)[^\s#]/m.exec(source)?.[1] ?? "  ";
  const block = ([first, ...others]: Step[], indent: string): string =>
    `\n${indent}${typeof first === "number" ? "-" : `${first}:`}` +
    (others.length > 0 ? block(others, indent + unit) : ` ${inline([])}`);
  const lineStart = (offset: number) => source.slice(0, offset).search(/[^\r\n]*$/);
  const afterLine = (offset: number, text: string): Splice => {
    const end = offset + source.slice(offset).search(/[\r\n]|$/);
    return [end, end, text];
  };
  const indent = " ".repeat(startOf(node) - lineStart(startOf(node)));

  if (child !== undefined) {
    if (!isScalar(child)) return undefined;
    const [start, end] = [startOf(child), endOf(source, child)];
    if (start < end) return [start, end, inline(rest)];
    return rest.length > 0 && !node.flow ? afterLine(end, block(rest, indent + unit)) : [end, end, ` ${inline(rest)}`];
  }
  if (!node.flow) return afterLine(endOf(source, last), block(path, indent));
  const item = `${isMap(node) ? `${isJson ? JSON.stringify(step) : step}: ` : ""}${inline(rest)}`;
  if (last === undefined) return [startOf(node) + 1, startOf(node) + 1, item];
  const lead = source.slice(lineStart(startOf(last)), startOf(last));
  const end = endOf(source, last);
  return [end, end, `,${lead.trim() ? " " : `\n${lead}`}${item}`];
}

function startOf(item: unknown): number {
  return (isPair(item) ? item.key as Node : item as Node).range?.[0] ?? 0;
}

/** Just after its last character, before any comment. */
function endOf(source: string, item: unknown): number {
  if (isPair(item)) return endOf(source, item.value ?? item.key);
  if (isCollection(item) && !item.flow) return endOf(source, item.items.at(-1));
  return source.slice(0, isNode(item) ? item.range?.[1] : 0).trimEnd().length;
}
