/** @import { Change, Delivery, Notification } from "./belfry.js" */

/** @typedef {Notification & {read: boolean}} Entry */

/**
 * What is known of an inbox: its newest entries, and the count of all that is unread.
 * @typedef {{notifications: Entry[], unread: number, cursor?: string, next?: string}} State
 */

/**
 * Returns the state after an event, keeping the identity of the entries that it leaves alone. Applying a
 * run of events again to a state that already reflects some of them gives the same result.
 * @param {State} state
 * @param {Delivery | Change} event Without `unread`, the count moves by what happened to the known entries.
 * @returns {State}
 */
export function apply(state, event) {
  const before = state.notifications;
  const notifications = "change" in event ? changed(before, event) : delivered(before, event);
  return {
    ...state,
    notifications,
    unread: event.unread ?? state.unread + countUnread(notifications) - countUnread(before),
    cursor: "cursor" in event ? event.cursor : state.cursor,
  };
}

/** @param {Entry[]} entries */
export function countUnread(entries) {
  return entries.filter((entry) => !entry.read).length;
}

/**
 * @param {Entry[]} entries
 * @param {Delivery} delivery
 */
function delivered(entries, delivery) {
  const others = entries.filter(
    ({ id, key }) => id !== delivery.id && id !== delivery.replaces && !(key && key === delivery.key),
  );
  return [{ ...delivery, read: false }, ...others];
}

/**
 * @param {Entry[]} entries
 * @param {Change} event
 */
function changed(entries, { change, ids, all }) {
  const named = new Set(ids);
  return entries.flatMap((entry) => {
    if (!all && !named.has(entry.id)) return entry;
    if (change === "removed" || change === "snoozed") return [];
    return change === (entry.read ? "unread" : "read") ? { ...entry, read: !entry.read } : entry;
  });
}
