/** Acknowledgements within this many milliseconds go as one. */
const ACK_DELAY = 50;

/**
 * One user's place in their inbox. A reconnect resumes after what has arrived in this page; a reload
 * resumes after what has been handled, and only that is acknowledged.
 */
export class Cursor {
  #key;
  #acknowledge;
  /** @type {string | undefined} */
  #arrived;
  /** @type {string | undefined} Handled, and not yet saved. */
  #handled;
  /** @type {Promise<unknown> | undefined} */
  #handling;

  /**
   * @param {string} key Names the server and the user in localStorage.
   * @param {(cursor: string) => void} acknowledge
   */
  constructor(key, acknowledge) {
    this.#key = key;
    this.#acknowledge = acknowledge;
    try {
      this.#arrived = localStorage.getItem(key) ?? undefined;
    } catch {
      // Without storage, a reload resumes from the server's record of acknowledgements.
    }
  }

  get value() {
    return this.#arrived;
  }

  /**
   * @param {string} cursor
   * @param {Promise<unknown>} handlers Resolves when the listeners are done with the event that carried it.
   */
  advance(cursor, handlers) {
    this.#arrived = cursor;
    this.#handling = Promise.all([this.#handling, handlers]).then(() => {
      if (!this.#handled) setTimeout(() => this.flush(), ACK_DELAY);
      this.#handled = cursor;
    });
  }

  /** Saves and acknowledges what has been handled. */
  flush() {
    const cursor = this.#handled;
    if (!cursor) return;
    this.#handled = undefined;
    this.#acknowledge(cursor);
    try {
      localStorage.setItem(this.#key, cursor);
    } catch {
      // As in the constructor.
    }
  }
}
