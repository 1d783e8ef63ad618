import assert from "node:assert/strict";
import { firstRejected } from "../../../core/hurl/validity.ts";

/** Real hurlfmt, which notes how much it is given at a time. */
function hurlfmt(lengths) {
  return {
    async validate(text) {
      lengths.push(text.length);
      const options = { args: ["--no-color"], stdin: "piped", stdout: "null", stderr: "piped" };
      const child = new Deno.Command("hurlfmt", options).spawn();
      await new Blob([text]).stream().pipeTo(child.stdin);
      const { success, stderr } = await child.output();
      return success ? undefined : new TextDecoder().decode(stderr);
    },
  };
}

Deno.test("a large suite reaches hurlfmt in slices, and a fault in a late one names its own text", async () => {
  const texts = [..."abcdefghijklmnop"].map((name) => `GET http://h/${name}\nX: ${name.repeat(100_000)}\nHTTP 200\n`);
  const lengths = [];
  assert.equal(await firstRejected(hurlfmt(lengths), texts), undefined);
  assert.equal(lengths.reduce((sum, length) => sum + length), texts.join("").length);
  assert.ok(Math.max(...lengths) < 700_000, String(lengths));

  const faulty = texts.with(13, "GET http://h/\nHTTP 200\n[Asserts]\nstatus equal 1\n");
  assert.partialDeepStrictEqual(await firstRejected(hurlfmt([]), faulty), { at: 13, source: "status equal 1" });
});
