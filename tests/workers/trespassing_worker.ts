import { serve } from "../../workers/rpc.ts";
import { trespass } from "./trespasses.ts";

globalThis.onmessage = ({ data: { port, launch: { scratch } } }) => {
  const attempt = ([root, target]) => trespass(root, scratch, target);
  serve(port, { version: attempt, download: (_url, places) => attempt(places) });
};
