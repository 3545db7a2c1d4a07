import { query } from "./api.js";
import { h } from "./elements.js";

/** @import { Child } from "./elements.js" */

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [className]
 */
export const field = (label, control, className = "") => h("label", className, h("span", {}, label), control);

/**
 * A field for exact text, which a phone must not correct.
 * @param {string} name
 * @param {string} [defaultValue]
 * @param {Partial<HTMLInputElement>} [properties]
 */
export function input(name, defaultValue = "", properties = {}) {
  return h("input", { id: name, name, defaultValue, autocapitalize: "off", spellcheck: false, ...properties });
}

/**
 * @param {string} name
 * @param {string[]} choices
 * @param {string} chosen
 */
export function select(name, choices, chosen) {
  return h("select", { name }, ...choices.map((choice) => h("option", { selected: choice === chosen }, choice)));
}

/**
 * Drops the spaces that come with a paste. A value that a link filled in is exact, and stays so.
 * @param {HTMLInputElement} control
 */
export const typed = ({ value, defaultValue }) => (value === defaultValue ? value : value.trim());

/**
 * A form that ignores a second submit while the first is under way.
 * @param {string} className
 * @param {() => unknown} submit
 * @param {Child[]} children
 */
export function form(className, submit, ...children) {
  const node = h("form", className, ...children);
  node.onsubmit = async (event) => {
    event.preventDefault();
    if (node.classList.contains("busy")) return;
    node.classList.add("busy");
    try {
      await submit();
    } finally {
      node.classList.remove("busy");
    }
  };
  return node;
}

/**
 * A form that puts its values in the address, so that a search can be shared and gone back to.
 * @param {string} view
 * @param {string} action
 * @param {[label: string, control: HTMLInputElement][]} fields
 */
export function search(view, action, fields) {
  const submit = () => {
    const before = location.href;
    location.hash = view + query(Object.fromEntries(fields.map(([, control]) => [control.name, typed(control)])));
    if (location.href === before) dispatchEvent(new HashChangeEvent("hashchange"));
  };
  const node = form(
    "fields",
    submit,
    ...fields.map(([label, control]) => field(label, control)),
    h("button", { id: "search", className: "primary" }, action),
  );
  node.role = "search";
  return node;
}
