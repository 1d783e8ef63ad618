import { type Problem, problemsOf } from "../core/problems/problem.ts";
import type { Engine } from "../workers/engine/api.ts";
import type { Session } from "./session.ts";

export type Outcome<T> = { value: T; problems?: undefined } | { value?: undefined; problems: Problem[] };

export function outcomeOf<T>(work: Promise<T>): Promise<Outcome<T>> {
  return work.then((value) => ({ value }), (error) => ({ problems: problemsOf(error) }));
}

/** What is worked out only while a page shows it, since that reads the spec or every test. */
export class Lookups {
  readonly #current = new Set<string>();
  #isBusy = false;

  constructor(private session: Session) {}

  /** What is known may have changed. It stays in view until it has been looked up again. */
  outdate(): void {
    this.#current.clear();
  }

  /** Nothing until the first answer. Each answer redraws the page, which then asks for what it shows by then. */
  get<T>(key: string, look: (engine: Engine) => Promise<T>): Outcome<T> | undefined {
    const { session, session: { engine } } = this;
    if (engine && !this.#isBusy && !this.#current.has(key)) {
      this.#isBusy = true;
      this.#current.add(key);
      outcomeOf(look(engine)).then((outcome) => {
        this.#isBusy = false;
        session.set({ found: new Map(session.state.found).set(key, outcome) });
      });
    }
    return session.state.found.get(key) as Outcome<T> | undefined;
  }
}
