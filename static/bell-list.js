import { element } from "./dom.js";

/** @import { Entry } from "./inbox-state.js" */

/** The panel's rows. It redraws only those that changed, and keeps the keyboard's place among them. */
export class List {
  node = element("ul", "list", { onkeydown: (event) => this.#move(event) });
  /** @type {Map<Entry, HTMLElement>} */
  #rows = new Map();

  /**
   * @param {Entry[]} entries
   * @param {(entry: Entry) => HTMLElement} draw
   */
  render(entries, draw) {
    const focused = this.#focused();
    const before = this.#rows;
    const known = new Map([...before].map((pair) => [pair[0].id, pair]));
    this.#rows = new Map(
      entries.map((entry) => {
        const [old, node] = known.get(entry.id) ?? [];
        return [entry, node && old?.read === entry.read && old.sent_at === entry.sent_at ? node : draw(entry)];
      }),
    );

    const wanted = new Set(this.#rows.values());
    for (const node of before.values()) if (!wanted.has(node)) node.remove();
    let next = this.node.firstChild;
    for (const node of wanted) {
      if (node === next) next = node.nextSibling;
      else this.node.insertBefore(node, next);
    }

    if (!focused || this.#focused()) return;
    const { id } = [...before.keys()][focused.row];
    const same = entries.findIndex((entry) => entry.id === id);
    if (same < 0) this.#focus(Math.min(focused.row, entries.length - 1), 0);
    else this.#focus(same, focused.control);
  }

  clear() {
    this.#rows.clear();
    this.node.replaceChildren();
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const row = this.#focused()?.row ?? 0;
    const target = { ArrowDown: row + 1, ArrowUp: row - 1, Home: 0, End: this.#rows.size - 1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    this.#focus(target, 0);
  }

  #focused() {
    const active = /** @type {ShadowRoot} */ (this.node.getRootNode()).activeElement;
    const row = [...this.node.children].findIndex((node) => node.contains(active));
    return row < 0 ? undefined : { row, control: this.#controls(row).findIndex((control) => control === active) };
  }

  /**
   * @param {number} row
   * @param {number} control
   */
  #focus(row, control) {
    this.#controls(row)[control]?.focus();
  }

  /** @param {number} row */
  #controls(row) {
    return /** @type {HTMLElement[]} */ ([...(this.node.children[row]?.querySelectorAll("a,button") ?? [])]);
  }
}
