import { element } from "./dom.js";

/** @import { Entry } from "./inbox-state.js" */

/** The panel's rows. It redraws only those that changed, and keeps the keyboard's place among them. */
export class List {
  node = element("ul", "list", { onkeydown: (event) => this.#move(event) });
  /** @type {Map<string, {look: string, node: HTMLElement}>} By id, in order. */
  #rows = new Map();

  constructor() {
    // The first click of a double click may have put another row, or the opposite action, under the pointer.
    const ignoreSecond = (/** @type {MouseEvent} */ click) => {
      if (click.detail !== 2) return;
      click.preventDefault();
      click.stopPropagation();
    };
    this.node.addEventListener("click", ignoreSecond, { capture: true });
  }

  /**
   * @param {Entry[]} entries
   * @param {(entry: Entry) => unknown} text What a row would say.
   * @param {(entry: Entry) => HTMLElement} draw
   */
  render(entries, text, draw) {
    const focused = this.#focused();
    const before = this.#rows;
    this.#rows = new Map(
      entries.map((entry) => {
        const look = JSON.stringify([entry.read, entry.sent_at, text(entry)]);
        const old = before.get(entry.id);
        return [entry.id, old?.look === look ? old : { look, node: draw(entry) }];
      }),
    );

    for (const [id, row] of before) if (this.#rows.get(id) !== row) row.node.remove();
    let next = this.node.firstChild;
    for (const { node } of this.#rows.values()) {
      if (node === next) next = node.nextSibling;
      else this.node.insertBefore(node, next);
    }

    if (!focused || this.#focused()) return;
    const same = [...this.#rows.keys()].indexOf([...before.keys()][focused.row]);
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
