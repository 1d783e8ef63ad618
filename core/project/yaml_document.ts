// YAML text to a document, in time and memory that grow no faster than the text.
import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  visit,
} from "yaml";
import { grouped } from "../document/wording.ts";
import { locate, ProblemError } from "../problems/problem.ts";
import { pastingSlipIn } from "./pasted.ts";

const MOST_DEPTH = 200;
const MOST_ALIASES = 5000;
/** How many characters a file's aliases may stand for. */
const MOST_ALIASED = 4_000_000;
const SYNTAX_HINT = 'Indent with spaces, and put single quotes around a value that holds ": " or starts with a symbol.';

type Refuse = (offset: number, cause: string, hint: string) => never;

export function parseYaml(source: string, file: string): { document: Document; lineAt(offset: number): number } {
  const refuse: Refuse = (offset, cause, hint) => {
    throw new ProblemError({ file, ...locate(source, offset), message: `invalid YAML: ${cause}`, hint });
  };
  const lines = new LineCounter();
  // The library's own check for repeated keys compares each with all before it.
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: "silent" });
  const [first, second] = composer.compose(tokensOf(source, lines, refuse), true, source.length);
  const document = first as Document.Parsed;
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const { offset = error.pos[0], cause = error.message, hint = SYNTAX_HINT } = pastingSlipIn(source) ?? {};
    refuse(offset, cause, hint);
  }
  if (second) refuse(second.range[0], "it holds more than one document", "Keep one, without a --- line inside it.");
  checkNodes(document, refuse);
  return { document, lineAt: (offset) => lines.linePos(offset).line };
}

function* tokensOf(source: string, lines: LineCounter, refuse: Refuse): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(source)) {
    yield* parser.next(lexeme);
    if (parser.stack.length <= MOST_DEPTH + 2) continue;
    refuse(parser.offset, `it nests more than the limit of ${MOST_DEPTH} levels`, "Look for a bracket left open.");
  }
  yield* parser.end();
}

/** Refuses a key that is set twice, and aliases past their limits. */
function checkNodes(document: Document, refuse: Refuse): void {
  const anchors = new Map<string, Node>();
  /** Of each node with an anchor, with what the aliases in it stand for. */
  const sizes = new Map<unknown, number>();
  let [aliases, aliased] = [0, 0];
  visit(document, (_, node, ancestors) => {
    if (!isNode(node)) return;
    const [start = 0, end = 0] = node.range ?? [];
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target || ancestors.includes(target)) {
        refuse(start, `no whole &${node.source} comes before this alias`, "Define it above, or quote the value.");
      }
      const size = sizes.get(target) ?? 0;
      for (const outer of ancestors) if (sizes.has(outer)) sizes.set(outer, (sizes.get(outer) ?? 0) + size);
      if (++aliases > MOST_ALIASES || (aliased += size) > MOST_ALIASED) {
        const limit = `${grouped(MOST_ALIASES)}, standing for ${MOST_ALIASED / 1e6} MB`;
        refuse(start, `its aliases pass the limit of ${limit}`, "Use fewer, and none inside another anchor.");
      }
    } else if (node.anchor) {
      anchors.set(node.anchor, node);
      sizes.set(node, end - start);
    }
    if (!isMap(node)) return;
    const keys = new Set<unknown>();
    for (const { key } of node.items) {
      if (!isScalar(key) || keys.size < keys.add(key.value).size) continue;
      refuse(key.range?.[0] ?? start, "this key is set twice, and keys must be unique", "Keep one of them.");
    }
  });
}
