/** Lets a number of tasks run at once, and the rest wait in the order in which they came. */
export class Gate {
  #vacancies: number;
  readonly #waiting: (() => void)[] = [];

  constructor(count: number) {
    this.#vacancies = count;
  }

  async pass<T>(task: () => Promise<T>): Promise<T> {
    if (this.#vacancies > 0) this.#vacancies--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await task();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#vacancies++;
    }
  }
}
