import { type Expression, parseExpression } from "../policy/expression.ts";

export function parseTagExpression(source: string): Expression<string> {
  return parseExpression(source, (tokens) => {
    const tag = tokens.peek() ?? "";
    if (!/^[\w\u00c0-\uffff][\w\u00c0-\uffff.:/-]*$/.test(tag) || /^(?:and|or)$/i.test(tag)) {
      tokens.expected("a tag", "Combine tags with and, or, not and parentheses: smoke and not slow");
    }
    tokens.advance();
    return tag;
  });
}
