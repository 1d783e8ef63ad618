import { escape } from "html-escaper";
import stringWidth from "string-width";
import { chromium } from "../support/chromium.ts";

const THEMES = {
  dark: { back: "#16181d", fore: "#d7dae0", 31: "#f07178", 32: "#8fd17f", 33: "#e5c07b", 36: "#5fc4d8" },
  light: { back: "#ffffff", fore: "#24292f", 31: "#cf222e", 32: "#116329", 33: "#9a6700", 36: "#0a6f8a" },
};
const CELL = { width: 9, height: 18 };
const MARGIN = 14;

/** Draws a screen, as `tmux capture-pane -e` gives it, into a PNG file. */
export async function savePicture(screen, { columns, rows, theme = "dark" }, file) {
  const palette = THEMES[theme];
  let style = {};
  const cells = screen.split("\n").flatMap((line, row) => {
    let column = 0;
    return line.split("\x1b").flatMap((piece, at) => {
      const [, codes = "", text] = at === 0 ? [, , piece] : /^\[([\d;]*)m(.*)/.exec(piece);
      for (const code of at === 0 ? [] : codes.split(";").map(Number)) style = restyled(style, code);
      const colours = [palette[style.colour] ?? palette.fore, "transparent"];
      const [fore, back] = style.inverse ? [palette.back, colours[0]] : colours;
      return [...new Intl.Segmenter().segment(text)].map(({ segment }) => {
        const [left, width] = [column, stringWidth(segment)];
        column += width;
        const place = `left:${MARGIN + left * CELL.width}px;top:${MARGIN + row * CELL.height}px;width:${
          width * CELL.width
        }px`;
        const look = `color:${fore};background:${back};opacity:${style.dim ? 0.55 : 1};font-weight:${
          style.bold ? 700 : 400
        }`;
        return `<i style="${place};${look}">${escape(segment)}</i>`;
      });
    });
  });
  const folder = Deno.makeTempDirSync();
  Deno.writeTextFileSync(
    `${folder}/screen.html`,
    `<meta charset="utf-8"><style>body{background:${palette.back}} i{position:absolute;white-space:pre;` +
      `font:15px/${CELL.height}px "DejaVu Sans Mono",monospace}</style>${cells.join("")}`,
  );
  const size = `${columns * CELL.width + 2 * MARGIN},${rows * CELL.height + 2 * MARGIN}`;
  await chromium(
    folder,
    `--window-size=${size}`,
    `--screenshot=${file}`,
    "--hide-scrollbars",
    `file://${folder}/screen.html`,
  );
  Deno.removeSync(folder, { recursive: true });
}

function restyled(style, code) {
  if (code === 0) return {};
  if (code >= 30 && code <= 39) return { ...style, colour: code };
  const changes = {
    1: { bold: true },
    2: { dim: true },
    7: { inverse: true },
    22: { bold: false, dim: false },
    27: { inverse: false },
  };
  return { ...style, ...changes[code] };
}
