import { Box } from "ink";
import { use } from "react";
import { type Inline, toned } from "../../core/document/blocks.ts";
import { printable } from "../../core/document/lines.ts";
import { Colour, Line } from "./line.tsx";
import { cut, inlineWidth } from "./text.ts";

export interface Size {
  columns: number;
  rows: number;
}

export interface PanelProps {
  title: Inline;
  size: Size;
  hasFocus: boolean;
}

/** The room inside a panel's frame and margins. */
export function inside({ columns, rows }: Size): Size {
  return { columns: Math.max(1, columns - 4), rows: Math.max(0, rows - 2) };
}

interface Content {
  /** Printable, and no more or wider than fit. */
  lines: Inline[];
  /** The line to highlight. */
  chosen?: number;
  /** Shown in the lower border. */
  position?: string;
}

export function Panel({ title, size, hasFocus, lines, chosen, position }: PanelProps & Content) {
  const { columns, rows } = inside(size);
  const colour = use(Colour);
  // Without colour, the weight of the frame shows where the keys go.
  const [topLeft, topRight, bottomLeft, bottomRight, across = "", down = ""] = hasFocus && !colour
    ? "┏┓┗┛━┃"
    : "╭╮╰╯─│";
  const frame = (text: string) => toned(hasFocus ? "accent" : "muted", text);
  const rule = (label: Inline) => across.repeat(Math.max(0, size.columns - 3 - inlineWidth(label)));
  const heading = [" ", ...cut(title.map(printable), columns - 2), " "];
  const footing = position ? [toned("muted", ` ${position} `)] : [];
  return (
    <Box flexDirection="column" width={size.columns} flexShrink={0}>
      <Line spans={[frame(topLeft + across), ...heading, frame(rule(heading) + topRight)]} />
      {Array.from({ length: rows }, (_, at) => {
        const spans = lines[at] ?? [];
        const body = [
          at === chosen && !(colour && hasFocus) ? "›" : " ",
          ...spans,
          " ".repeat(Math.max(0, columns - inlineWidth(spans)) + 1),
        ];
        return <Line key={at} edge={frame(down)} spans={body} inverse={at === chosen && hasFocus} />;
      })}
      <Line spans={[frame(bottomLeft + rule(footing)), ...footing, frame(across + bottomRight)]} />
    </Box>
  );
}
