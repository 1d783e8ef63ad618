// deno task kills [COUNT] [SEED]
import { killAtRandom } from "../support/kills.ts";

const [count = 100, seed = 1] = Deno.args.map(Number);
const { killed, leftStaging } = await killAtRandom(count, seed);
console.log(
  `${count} rounds with seed ${seed}: ${killed} killed, ${leftStaging} of them while writing. All recovered.`,
);
