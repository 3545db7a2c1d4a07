import { BelfryError, guarded } from "./errors.js";

/** @import { Message } from "./belfry.js" */

/**
 * @typedef {object} SubscribeOptions
 * @property {() => unknown} [onReady] The pattern is in force: at first, and again after each reconnect.
 * @property {(error: BelfryError) => unknown} [onError] The server refused or withdrew the pattern, which ends
 *   the subscription. By default this is reported as an uncaught error.
 */

/** @typedef {SubscribeOptions & {onMessage: (message: Message) => unknown}} Subscriber */
/** @typedef {{pattern: string, ref: string, ready: boolean, subscribers: Set<Subscriber>}} Subscription */

/** The patterns that the page wants, each held once on the server however many subscribers share it. */
export class Subscriptions {
  #send;
  /** @type {Map<string, Subscription>} */
  #patterns = new Map();
  #refs = 0;

  /** @param {(frame: object) => void} send */
  constructor(send) {
    this.#send = send;
  }

  /**
   * @param {string} pattern
   * @param {Subscriber} subscriber
   * @returns {() => void} Removes the subscriber.
   */
  add(pattern, subscriber) {
    const subscription = this.#patterns.get(pattern) ?? { pattern, ref: "", ready: false, subscribers: new Set() };
    const { subscribers } = subscription;
    this.#patterns.set(pattern, subscription);
    subscribers.add(subscriber);
    if (subscribers.size === 1) this.#request(subscription);
    if (subscription.ready) queueMicrotask(() => subscribers.has(subscriber) && subscriber.onReady?.());
    return () => {
      if (!subscribers.delete(subscriber) || subscribers.size) return;
      this.#patterns.delete(pattern);
      this.#send({ type: "unsubscribe", pattern });
    };
  }

  /** The connection ended, and its patterns with it. */
  suspend() {
    for (const subscription of this.#patterns.values()) subscription.ready = false;
  }

  /** @param {any} event Any event from the server. */
  receive(event) {
    for (const subscription of [...this.#patterns.values()]) {
      const { pattern, ref, subscribers } = subscription;
      if (event.type === "connected") {
        this.#request(subscription);
      } else if (event.type === "message" && event.topic && matches([...pattern], [...event.topic])) {
        for (const { onMessage } of [...subscribers]) guarded(() => onMessage(event));
      } else if (event.type === "ok" && event.ref === ref) {
        subscription.ready = true;
        for (const { onReady } of [...subscribers]) guarded(() => onReady?.());
      } else if (event.type === "error" && (event.ref ? event.ref === ref : event.pattern === pattern)) {
        this.#fail(subscription, new BelfryError(event));
      }
    }
  }

  /** @param {Subscription} subscription */
  #request(subscription) {
    subscription.ref = String(++this.#refs);
    this.#send({ type: "subscribe", ref: subscription.ref, pattern: subscription.pattern });
  }

  /**
   * @param {Subscription} subscription
   * @param {BelfryError} error
   */
  #fail(subscription, error) {
    const { pattern, ref, subscribers } = subscription;
    if (error.code === "unavailable") {
      const again = () => subscribers.size && subscription.ref === ref && this.#request(subscription);
      setTimeout(again, 1000 + 2000 * Math.random());
      return;
    }
    const ended = [...subscribers];
    subscribers.clear();
    this.#patterns.delete(pattern);
    for (const { onError = reportError } of ended) guarded(() => onError(error));
  }
}

/**
 * Matches `*` and `?` by going back to the last star only. A regular expression could take exponential time.
 * @param {string[]} pattern
 * @param {string[]} topic
 */
function matches(pattern, topic) {
  let p = 0;
  let afterStar = 0;
  let covered = 0;
  for (let t = 0; t < topic.length;) {
    if (pattern[p] === "*") [afterStar, covered] = [++p, t];
    else if (pattern[p] === "?" || pattern[p] === topic[t]) [p, t] = [p + 1, t + 1];
    else if (afterStar) [p, t] = [afterStar, ++covered];
    else return false;
  }
  return pattern.slice(p).every((character) => character === "*");
}
