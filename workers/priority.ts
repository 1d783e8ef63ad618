const NICENESS = 10;

/**
 * Lets Studio's drawing go first when a run fills every core. Only on Linux is a priority one thread's own, passed on
 * to the processes that it starts; elsewhere the drawing would be slowed too.
 */
export async function stepBack(): Promise<void> {
  if (Deno.build.os !== "linux") return;
  const { setPriority } = await import("node:os");
  try {
    setPriority(NICENESS);
  } catch {
    // The user started us lower still.
  }
}
