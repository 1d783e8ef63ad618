import assert from "node:assert/strict";
import { valueOf } from "../../../core/hurl/variables.ts";
import { parseEnvironment } from "../../../core/suite/environment.ts";
import { problemsFrom } from "../../support/problems.ts";

Deno.test("only values that Hurl prints back unchanged keep a type", () => {
  const typed = ["0", "42", "-7", "2.5", "1.0", "true", "null", "99999999999999999999999"];
  const text = ["00501", "2.10", "1e3", "+1", "-0", "-1.5", "0.0000001", "", "inf", "True", '"5"'];
  assert.deepEqual([...typed, ...text].filter((written) => valueOf(written).typed), typed);
});

Deno.test("an environment file as people save it", () => {
  const values = parseEnvironment('# note\r\n\r\n  export a = 1 \r\npw=a=b#c\r\nq="x y"\r\nempty=', "e");
  assert.deepEqual([...values].map(([name, { text }]) => [name, text]), [["a", "1"], ["pw", "a=b#c"], ["q", "x y"], [
    "empty",
    "",
  ]]);
});

Deno.test("a bad line is named by its number, and never quoted", async () => {
  const problems = await problemsFrom(() =>
    parseEnvironment("canary\na=1\na=canary\nthe canary=2\nnewUuid=1\nb=canary # note\nc='canary'\nd=\"a #b\"", "e")
  );
  assert.deepEqual(problems.map(({ line }) => line), [1, 3, 4, 5, 6, 7]);
  assert.doesNotMatch(JSON.stringify(problems), /canary/);
});
