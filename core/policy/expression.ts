// `and`, `or`, `not` and parentheses, shared by gate conditions and tag expressions.
import { ProblemError } from "../problems/problem.ts";

export type Expression<Leaf> =
  | { op: "leaf"; leaf: Leaf }
  | { op: "not"; operand: Expression<Leaf> }
  | { op: "and" | "or"; operands: Expression<Leaf>[] };

/** `undefined` is "cannot be told yet". */
export type Truth = boolean | undefined;

const MAX_DEPTH = 100;

export class Tokens {
  readonly #tokens: RegExpExecArray[];
  #next = 0;

  constructor(readonly source: string) {
    this.#tokens = [...source.matchAll(/'[^']*'?|"[^"]*"?|[()]|[=!]+|[^\s()'"=!]+/g)];
  }

  peek(): string | undefined {
    return this.#tokens[this.#next]?.[0];
  }

  advance(): void {
    this.#next++;
  }

  /** Takes the next token if it is this word, in any letter case. */
  accept(word: string): boolean {
    const found = this.peek()?.toLowerCase() === word;
    if (found) this.advance();
    return found;
  }

  /** Fails at the next token. */
  expected(what: string, hint?: string): never {
    const token = this.#tokens[this.#next];
    throw new ProblemError({
      message: `expected ${what}, found ${token?.[0] ?? "the end"}`,
      column: (token?.index ?? this.source.length) + 1,
      excerpt: this.source,
      hint,
    });
  }
}

/** `not` binds tightest, then `and`, then `or`. */
export function parseExpression<Leaf>(source: string, readLeaf: (tokens: Tokens) => Leaf): Expression<Leaf> {
  const tokens = new Tokens(source);
  const readList = (op: "and" | "or", readOperand: () => Expression<Leaf>): Expression<Leaf> => {
    const operands = [readOperand()];
    while (tokens.accept(op)) operands.push(readOperand());
    return { op, operands };
  };
  const readAlternatives = (depth: number) => readList("or", () => readList("and", () => readFactor(depth)));
  const readFactor = (depth: number): Expression<Leaf> => {
    if (depth > MAX_DEPTH) tokens.expected(`at most ${MAX_DEPTH} levels of nesting`);
    if (tokens.accept("not")) return { op: "not", operand: readFactor(depth + 1) };
    if (!tokens.accept("(")) return { op: "leaf", leaf: readLeaf(tokens) };
    const inner = readAlternatives(depth + 1);
    return tokens.accept(")") ? inner : tokens.expected('"and", "or" or ")"');
  };
  const expression = readAlternatives(0);
  return tokens.peek() === undefined ? expression : tokens.expected('"and" or "or"');
}

export function evaluate<Leaf>(expression: Expression<Leaf>, test: (leaf: Leaf) => Truth): Truth {
  if (expression.op === "leaf") return test(expression.leaf);
  if (expression.op === "not") {
    const truth = evaluate(expression.operand, test);
    return truth === undefined ? undefined : !truth;
  }
  const deciding = expression.op === "or";
  let result: Truth = !deciding;
  for (const operand of expression.operands) {
    const truth = evaluate(operand, test);
    if (truth === deciding) return deciding;
    if (truth === undefined) result = undefined;
  }
  return result;
}
