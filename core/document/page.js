const bar = document.querySelector("search");
if (bar) {
  const input = bar.querySelector("input");
  const buttons = [...bar.querySelectorAll("button")];
  const items = [...document.querySelectorAll("[data-facet]")].map((element) => ({ element, text: "" }));
  let facet = "";

  const apply = () => {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    let shown = 0;
    for (const item of items) {
      if (words.length > 0) item.text ||= item.element.textContent.toLowerCase();
      const matches = (!facet || item.element.dataset.facet === facet) &&
        words.every((word) => item.text.includes(word));
      item.element.hidden = !matches;
      if (matches) shown++;
    }
    for (const button of buttons) button.ariaPressed = String(button.value === facet);
    bar.querySelector("output").value = shown === 0 ? "Nothing matches." : "";
  };

  input.addEventListener("input", apply);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      facet = button.value;
      apply();
    });
  }
}
