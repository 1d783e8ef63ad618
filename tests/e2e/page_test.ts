import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { chromium } from "../support/chromium.ts";
import { gets, isInstalled, policy, project } from "../support/project.ts";

/** Uses the report in a frame as a person would, and leaves what it saw in its own title. */
const DRIVER = `<iframe src="reports/run-latest.html"></iframe><script>
onload = () => {
  const page = frames[0].document;
  const shown = () => [...page.querySelectorAll("[data-facet]")].filter((it) => it.checkVisibility())
    .map((it) => it.textContent.match(/tests.(\\w+)/)[1]).join(" ");
  const seen = [shown()];
  page.querySelector("button[value=failed]").click();
  seen.push(shown());
  page.querySelector("button[value='']").click();
  const input = page.querySelector("input");
  input.value = "BILLING";
  input.dispatchEvent(new Event("input"));
  const background = (scheme) => (page.documentElement.style.colorScheme = scheme, frames[0].getComputedStyle(page.body).backgroundColor);
  document.title = [...seen, shown(), page.images.length, background("light") !== background("dark")].join("|");
};
</script>`;

Deno.test(
  "the HTML report filters, has two themes and shows a response as text",
  { ignore: !isInstalled("chromium") },
  async () => {
    await using api = startApi({ "/page": () => new Response("<img src=x>", { status: 500 }) });
    using app = project({
      "qanstitution.yaml": policy(api.url, [["no_500", "status < 500"]]),
      "tests/bad.hurl": gets("/page"),
      "tests/good.hurl": `# entroping: tags=billing\n${gets("/a")}`,
      "driver.html": DRIVER,
    });
    await app.run("--report html");
    const { out } = await chromium(
      app.home,
      "--allow-file-access-from-files",
      "--dump-dom",
      `file://${app.root}/driver.html`,
    );
    assert.equal(/<title>(.*)<\/title>/.exec(out)?.[1], "bad good bad good|bad bad|good good|0|true");
  },
);
