/** @import { Notification } from "./belfry.js" */

/** Every word that the bell shows or speaks. */
export const LABELS = {
  title: "Notifications",
  count: (/** @type {number} */ unread) => `${unread} unread`,
  all: "All",
  unread: "Unread",
  readAll: "Mark all as read",
  markRead: "Mark as read",
  markUnread: "Mark as unread",
  snooze: "Snooze",
  hour: "1 hour",
  tomorrow: "Tomorrow",
  week: "Next week",
  remove: "Remove",
  dismiss: "Dismiss",
  more: "Show older",
  high: "Important",
  untitled: "New notification",
  loading: "Loading…",
  empty: "No notifications yet",
  emptyUnread: "You’re all caught up",
  offline: "Offline. New notifications will arrive when you’re back.",
  stopped: "Notifications have stopped. Reload the page to try again.",
  unavailable: "Notifications could not be loaded.",
  failed: "That change was not saved. Try again.",
};

/** @typedef {typeof LABELS} Labels */

/**
 * Gives a notification's text: all of it, or its two lines. Nothing means its own title and body.
 * @typedef {(notification: Notification) => string | {title?: string, body?: string} | undefined} Format
 */

/**
 * @param {Notification} notification
 * @param {Labels} labels
 * @param {Format} [format] If it throws, the error is reported and the notification's own text is shown.
 * @returns {{title: string, body: string}}
 */
export function describe(notification, labels, format) {
  let text;
  try {
    text = format?.(notification);
  } catch (error) {
    reportError(error);
  }
  const { title, body = "" } = typeof text === "string" ? { title: text } : (text ?? notification);
  return title && /\S/.test(title) ? { title, body } : { title: body || notification.kind || labels.untitled, body: "" };
}

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["month", 2_592_000_000],
  ["week", 604_800_000],
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

/**
 * @param {string} [language] The browser's own is used for one that is missing or malformed.
 * @returns {(time: string) => string} Says how long ago a time was: "now", "5 min. ago".
 */
export function relativeTimes(language) {
  try {
    // The narrow style is a bare "-5 min" in several languages.
    const format = new Intl.RelativeTimeFormat(language || undefined, { numeric: "auto", style: "short" });
    return (time) => {
      const age = Date.now() - Date.parse(time);
      const found = UNITS.find(([, length]) => age >= length);
      return found ? format.format(-Math.floor(age / found[1]), found[0]) : format.format(0, "second");
    };
  } catch {
    return relativeTimes();
  }
}
