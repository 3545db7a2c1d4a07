/** Outlines on a 24-unit grid. */
const ICONS = {
  bell: "M4.5 17h15c-1.3-1.4-2-3-2-5V9.5a5.5 5.5 0 0 0-11 0V12c0 2-.7 3.6-2 5zM10 20.5h4",
  check: "m5 12.5 4.5 4.5L19 7.5",
  mail: "M6 5.5h12a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2v-9a2 2 0 0 1 2-2zM4 8l8 5 8-5",
  clock: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16zm0 4v4l2.5 2",
  cross: "m6.5 6.5 11 11m0-11-11 11",
};

/**
 * Makes an element. Strings become text nodes, never markup. Its `part` is also what the styles select.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} part
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 */
export function element(tag, part, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  if (part) node.setAttribute("part", part);
  node.append(...children);
  return node;
}

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.ariaHidden = "true";
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/**
 * @param {keyof typeof ICONS} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return element("button", "action", { title: label, ariaLabel: label, onclick }, icon(name));
}

/**
 * Leaves equal text alone, which a screen reader would otherwise announce again.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
