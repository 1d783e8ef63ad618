import assert from "node:assert/strict";
import { withValue } from "../../../core/project/yaml_edit.ts";

const MODEL = ["agents", "builder", "model"];
/** Each is the text before, the path, and the text after setting it to "./p". */
const EDITS = [
  ["a: 1 # one\n# end\n", ["imports", 0], "a: 1 # one\nimports:\n  - ./p\n# end\n"],
  ["a: 1", ["imports", 0], "a: 1\nimports:\n  - ./p"],
  ["---\n  a: |\n    x\n...\n", ["imports", 0], "---\n  a: |\n    x\n  imports:\n    - ./p\n...\n"],
  ["a:\n    b:\n", ["imports", 0], "a:\n    b:\nimports:\n    - ./p\n"],
  ["imports:\n- 'x' # why\n\n# next\nb:   2\n", ["imports", 1], "imports:\n- 'x' # why\n- './p'\n\n# next\nb:   2\n"],
  ["imports: # none yet\nb: 2\n", ["imports", 0], "imports: # none yet\n  - ./p\nb: 2\n"],
  ["imports:\n  # - old\nb: 2\n", ["imports", 0], "imports:\n  - ./p\n  # - old\nb: 2\n"],
  ["imports: ~\n", ["imports", 0], "imports: [ ./p ]\n"],
  ["imports: [] # x\n", ["imports", 0], "imports: [./p] # x\n"],
  ['imports: [ "x" ]\n', ["imports", 1], 'imports: [ "x", "./p" ]\n'],
  ["imports: [\n  x,\n]\n", ["imports", 1], "imports: [\n  x,\n  ./p,\n]\n"],
  ['{\n "a": 1\n}', ["imports", 0], '{\n "a": 1,\n "imports": ["./p"]\n}'],
  ["agents:\n  builder:\n    model: 'm' # x\n", MODEL, "agents:\n  builder:\n    model: './p' # x\n"],
  ["agents:\n  builder:\n    model: # x\n", MODEL, "agents:\n  builder:\n    model: ./p # x\n"],
  ["agents:\n  builder:\n    model:\nb: 1\n", MODEL, "agents:\n  builder:\n    model: ./p\nb: 1\n"],
  ["agents:\n  auditor: {}\nb: 1\n", MODEL, "agents:\n  auditor: {}\n  builder:\n    model: ./p\nb: 1\n"],
  ["agents: { builder: { source: s } }\n", MODEL, "agents: { builder: { source: s, model: ./p } }\n"],
];

Deno.test("an edit keeps every other byte, however the file was saved", () => {
  for (const [before, path, after] of EDITS) {
    assert.equal(withValue(before, "f", path, "./p"), after);
    if (!before.includes("\n")) continue;
    const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    assert.equal(withValue(windows(before), "f", path, "./p"), windows(after));
  }
});

Deno.test("a value stays text", () => {
  for (const value of ["true", "1.10", "a: b", "x # y", "a,b"]) {
    assert.equal(withValue("m: old\n", "f", ["m"], value), `m: "${value}"\n`);
  }
});

Deno.test("an edit that an anchor would carry elsewhere is refused", () => {
  for (const text of ["imports: &a [x]\nb: *a\n", "b: &a [x]\nimports: *a\n"]) {
    assert.throws(() => withValue(text, "f", ["imports", 1], "./p"), /imports\[1\] .* cannot be edited safely/);
  }
});
