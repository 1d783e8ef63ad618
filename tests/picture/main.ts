// Drives the demo in Studio, in tmux, and saves the screen as the README's picture.
import { SOURCE_ROOT } from "../support/files.ts";
import { project } from "../support/project.ts";
import { onTerminal } from "../support/terminal.ts";
import { savePicture } from "./picture.ts";

const size = { columns: 130, rows: 30 };

using folder = project();
using terminal = onTerminal(folder, "demo --studio --port 4580 --fault leak-password-hash", size);
await terminal.shows(/\d tests/);
terminal.press("a");
await terminal.shows(/in all/);
terminal.press("2", "j");
await terminal.shows(/Gate no_password_hashes failed/);
await savePicture(terminal.screen("-e"), size, `${SOURCE_ROOT}/docs/studio.png`);
terminal.press("q");
await terminal.shows(/exit 0/);
