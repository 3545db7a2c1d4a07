import { element, iconButton } from "./dom.js";

/** @import { Inbox, Notification } from "./belfry.js" */
/** @import { Labels } from "./bell-text.js" */
/** @import { Entry } from "./inbox-state.js" */

/**
 * What the parts of a bell share.
 * @typedef {object} View
 * @property {Labels} labels
 * @property {(notification: Notification) => {title: string, body: string}} describe
 * @property {(time: string) => string} ago
 * @property {(notification: Notification & {read?: boolean}, click: MouseEvent) => void} open
 */

/**
 * A notification's text, as a link when it has a URL.
 * @param {Notification} notification
 * @param {View} view
 */
export function content(notification, view) {
  const { title, body } = view.describe(notification);
  const { url, sent_at, priority } = notification;
  const open = (/** @type {MouseEvent} */ click) => click.button > 1 || view.open(notification, click);
  return element(
    url ? "a" : "button",
    "content",
    { ...(url && { href: url, onauxclick: open }), onclick: open },
    element("span", "title", { dir: "auto" }, title),
    body && element("span", "body", { dir: "auto" }, body),
    element(
      "span",
      "meta",
      {},
      priority === "high" ? element("span", "important", {}, view.labels.high) : "",
      element("time", "time", { dateTime: sent_at, title: new Date(sent_at).toLocaleString() }, view.ago(sent_at)),
    ),
  );
}

/**
 * One entry of the list, with its actions.
 * @param {Entry} entry
 * @param {View} view
 * @param {Inbox} inbox
 * @param {(change: Promise<unknown>) => void} watch Told of each change that the user asks for.
 */
export function row(entry, view, inbox, watch) {
  const { id, read } = entry;
  const { labels } = view;

  /** @param {string} label @param {() => string | Date} until */
  const choice = (label, until) =>
    element("button", "choice", { onclick: () => watch(inbox.snooze(id, until())) }, label);
  const choices = element(
    "div",
    "choices",
    { role: "group", ariaLabel: labels.snooze, hidden: true },
    choice(labels.hour, () => "1h"),
    choice(labels.tomorrow, () => morning(1)),
    choice(labels.week, () => morning(7 - ((new Date().getDay() + 6) % 7))),
  );
  const snooze = iconButton("clock", labels.snooze, () => {
    choices.hidden = !choices.hidden;
    snooze.ariaExpanded = String(!choices.hidden);
    choices.querySelector("button")?.focus();
  });
  snooze.ariaExpanded = "false";

  const text = content(entry, view);
  if (!read) text.prepend(element("span", "dot", { role: "img", ariaLabel: labels.unread }));
  const actions = element(
    "div",
    "actions",
    {},
    read
      ? iconButton("mail", labels.markUnread, () => watch(inbox.unread(id)))
      : iconButton("check", labels.markRead, () => watch(inbox.read(id))),
    snooze,
    iconButton("cross", labels.remove, () => watch(inbox.remove(id))),
  );
  return element("li", `item ${read ? "read" : "unread"}`, {}, text, actions, choices);
}

/** Nine o'clock, local time, so many days from today. @param {number} days */
function morning(days) {
  const today = new Date();
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() + days, 9);
}
