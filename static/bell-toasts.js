import { content } from "./bell-row.js";
import { element, icon, iconButton } from "./dom.js";

/** @import { Change, Delivery } from "./belfry.js" */
/** @import { View } from "./bell-row.js" */

const MOST = 3;
const SHOWN_FOR = 6000;

/** The newest few notifications, in a corner above the page. They never take the focus. */
export class Toasts {
  node = element("div", "toasts", { popover: "manual" });
  /** Present from the start, since a screen reader announces only changes to a region that it knows. */
  announcer = element("div", "announcer", { ariaLive: "polite" });
  #view;
  /** @type {Map<string, HTMLElement>} */
  #shown = new Map();

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
  }

  /** @param {Delivery} notification */
  show(notification) {
    const { id, replaces } = notification;
    const dismiss = () => this.#shown.get(id) === toast && this.#dismiss([id]);
    const toast = element(
      "div",
      "toast",
      { onclick: dismiss },
      icon("bell"),
      content(notification, this.#view),
      iconButton("cross", this.#view.labels.dismiss, dismiss),
    );
    const expire = () =>
      toast.isConnected && (document.hidden || toast.matches(":hover,:focus-within"))
        ? setTimeout(expire, SHOWN_FOR)
        : dismiss();
    setTimeout(expire, SHOWN_FOR);

    this.#dismiss([id, replaces ?? id]);
    this.#shown.set(id, toast);
    this.#dismiss([...this.#shown.keys()].slice(0, -MOST));
    this.node.append(toast);
    this.node.togglePopover(true);
    this.announcer.replaceChildren(this.#view.describe(notification).title);
  }

  /** Takes down what has been dealt with, here or elsewhere. @param {Pick<Change, "ids">} [change] Without ids: all. */
  withdraw({ ids = [...this.#shown.keys()] } = {}) {
    this.#dismiss(ids);
  }

  /** @param {string[]} ids */
  #dismiss(ids) {
    for (const id of ids) {
      this.#shown.get(id)?.remove();
      this.#shown.delete(id);
    }
    if (this.#shown.size) return;
    this.announcer.replaceChildren();
    if (this.node.matches(":popover-open")) this.node.hidePopover();
  }
}
