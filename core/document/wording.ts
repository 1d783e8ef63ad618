export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function grouped(count: number): string {
  return String(count).replace(/\B(?=(?:\d{3})+$)/g, ",");
}

export function elapsed(ms: number): string {
  if (ms < 1) return "<1 ms";
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** The first few items, and how many more there are. */
export function someOf(items: string[], most: number): string {
  const more = items.length > most ? ` and ${grouped(items.length - most)} more` : "";
  return items.slice(0, most).join(", ") + more;
}

/** In local time, as `2031-05-04 14:03`. */
export function moment(isoTime: string): string {
  const time = new Date(isoTime);
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toJSON();
  return local?.slice(0, 16).replace("T", " ") ?? "an unknown time";
}

export function shellWord(word: string): string {
  return /^[\w./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Calls of entroping, by their arguments, for a POSIX shell. */
export function commandLine(...calls: string[][]): string {
  return calls.map((words) => ["entroping", ...words].map(shellWord).join(" ")).join(" && ");
}

export function clipped(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}
