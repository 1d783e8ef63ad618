import { initWasm, Resvg } from "@resvg/resvg-wasm";
import rasteriser from "@resvg/resvg-wasm/index_bg.wasm" with { type: "bytes" };
import { instance } from "@viz-js/viz";
import font from "dejavu-fonts-ttf/ttf/DejaVuSans.ttf" with { type: "bytes" };

const MOST_PIXELS = 60e6;

/** Needs no Graphviz and no font on the system. Call it once. */
export async function pngOf(dot: string): Promise<Uint8Array> {
  const [graphviz] = await Promise.all([instance(), initWasm(rasteriser)]);
  const svg = graphviz.renderString(dot, { format: "svg" });
  const [width = 1, height = 1] = /width="(\d+)pt" height="(\d+)pt"/.exec(svg)?.slice(1).map(Number) ?? [];
  const zoom = Math.min(1.5, Math.sqrt(MOST_PIXELS / (width * height)) * 0.75);
  return new Resvg(svg, { font: { fontBuffers: [font] }, fitTo: { mode: "zoom", value: zoom } }).render().asPng();
}
