import type { Notification } from "../lib/belfry.js";
import type { BelfryBell } from "../lib/bell.js";

export * from "../lib/bell.js";
export type { Format, Labels } from "../lib/bell-text.js";

/** The user opened a notification. Cancelling this stops the browser from following its URL. */
export type OpenEvent = CustomEvent<Notification>;

declare global {
  interface HTMLElementTagNameMap {
    "belfry-bell": BelfryBell;
  }
  // It bubbles, so the document and the window hear it too.
  interface GlobalEventHandlersEventMap {
    "belfry-open": OpenEvent;
  }
}
