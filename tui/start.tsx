import { render } from "ink";
import { App } from "./app.tsx";
import { Colour } from "./components/line.tsx";
import type { Session } from "./session.ts";

/** Takes over the terminal until the session leaves. An error in a component rejects, once the terminal is restored. */
export async function showStudio(session: Session, colour: boolean, left: Promise<unknown>): Promise<void> {
  const app = render(
    <Colour value={colour}>
      <App session={session} />
    </Colour>,
    {
      alternateScreen: true,
      // Ink would otherwise draw nothing where CI is set.
      interactive: true,
      incrementalRendering: true,
      exitOnCtrlC: false,
      // The session paces updates; a key is drawn at once.
      maxFps: 1000,
    },
  );
  left.then(() => app.unmount());
  await app.waitUntilExit();
}
