import { h } from "./elements.js";

const NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

/** @type {[string, number][]} */
const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
];

/** @param {number} value */
export const number = (value) => NUMBER.format(value >= 100 ? Math.round(value) : value);

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} seconds */
export function duration(seconds) {
  const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? ["ms", 0.001];
  const value = seconds / length;
  return `${number(value >= 10 ? Math.round(value) : value)} ${unit}`;
}

/**
 * A time in the browser's zone. Its tooltip is in UTC, as logs are.
 * @param {string} time
 */
export const moment = (time) => h("time", { dateTime: time, title: time }, MOMENT.format(new Date(time)));

/**
 * What to call a notification, which need not have a title.
 * @param {{title?: string, body?: string, kind?: string}} notification
 */
export function titleOf({ title, body, kind }) {
  const text = title || body || kind;
  return text ? h("bdi", "title", text) : h("span", "title muted", "No title");
}
