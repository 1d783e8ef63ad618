/** What text picks up when it is copied from a web page or a chat, and a parser's own message would not name. */
export function pastingSlipIn(source: string): { offset: number; cause: string; hint: string } | undefined {
  const fence = /^```/m.exec(source);
  if (fence) return { offset: fence.index, cause: "this line is a Markdown fence", hint: "Delete the ``` lines." };
  const space = /^(?: *-?|[ \w"'-]{1,200}:)\u00a0/m.exec(source);
  if (!space) return undefined;
  return { offset: space.index + space[0].length - 1, cause: "this is a no-break space", hint: "Type a plain space." };
}
