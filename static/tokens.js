/**
 * A token, or a function that fetches one. No token means a guest.
 * @typedef {string | (() => string | undefined | Promise<string | undefined>)} TokenSource
 */

/**
 * @typedef {object} Credential
 * @property {string} [token]
 * @property {string} [subject] Tells users apart before the server has named one.
 * @property {number} renewAt When to ask for another, by this device's clock. Set it to 0 to discard the token.
 */

/** How long anything asked of the network may take, in milliseconds. */
export const TIMEOUT = 15_000;

const DAY = 86_400_000;

/** Shares one token between the socket and HTTP requests, and asks the application only when a new one is due. */
export class Tokens {
  #source;
  /** @type {Credential | undefined} */
  #current;
  /** @type {Promise<Credential> | undefined} */
  #pending;

  /** @param {TokenSource} [source] */
  constructor(source) {
    this.#source = source;
  }

  get renewable() {
    return typeof this.#source === "function";
  }

  /** @returns {Promise<Credential>} Rejects when the application's function fails or hangs. */
  async get() {
    if (this.#current && Date.now() < this.#current.renewAt) return this.#current;
    const pending = (this.#pending ??= this.#fetch());
    /** @type {Credential | undefined} */
    let credential;
    try {
      return (credential = await pending);
    } finally {
      if (this.#pending === pending) [this.#current, this.#pending] = [credential, undefined];
    }
  }

  /** Drops the token, and any that is on its way: the next may be another user's. */
  forget() {
    this.#current = this.#pending = undefined;
  }

  async #fetch() {
    /** @type {number | undefined} */
    let timer;
    /** @type {Promise<never>} */
    const timeout = new Promise((_, reject) => {
      timer = setTimeout(reject, TIMEOUT, new Error("the token function did not answer"));
    });
    try {
      const source = this.#source;
      const given = (await Promise.race([typeof source === "function" ? source() : source, timeout])) ?? "";
      if (typeof given !== "string") throw new TypeError(`the token must be a string, not ${given}`);
      const token = given.trim() || undefined;
      const { sub, iat, exp } = claims(token);
      return { token, subject: sub?.toString(), renewAt: Date.now() + renewalDelay(iat, exp) };
    } finally {
      clearTimeout(timer);
    }
  }
}

/**
 * Reads a token without checking it: whether it is good is for the server to say.
 * @param {string} [token]
 * @returns {{sub?: string | number, iat?: number, exp?: number}}
 */
function claims(token = "") {
  try {
    return JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/")));
  } catch {
    return {};
  }
}

/**
 * Four fifths of the time that is left. The token's own lifetime bounds the answer on both sides,
 * so a slow clock does not miss the expiry and a fast one does not renew in a loop.
 * @param {number} [iat]
 * @param {number} [exp]
 */
function renewalDelay(iat, exp = Infinity) {
  const left = exp * 1000 - Date.now();
  const lifetime = iat ? (exp - iat) * 1000 : left > 0 ? left : 300_000;
  return Math.min(Math.max(Math.min(left, lifetime) * 0.8, lifetime / 10, 500), DAY);
}
