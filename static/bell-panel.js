import { Inbox } from "./belfry.js";
import { List } from "./bell-list.js";
import { row } from "./bell-row.js";
import { element, icon, setText } from "./dom.js";

/** @import { Belfry } from "./belfry.js" */
/** @import { View } from "./bell-row.js" */

/** Pixels between the panel and the bell or the window's edge. */
const MARGIN = 8;

/** What the bell opens. As a popover it sits above the page, and closes on Escape or a click outside. */
export class Panel {
  node;
  #client;
  #view;
  #anchor;
  #inbox;
  #list = new List();
  #failed = false;
  #stale = false;
  /** @type {AbortController | undefined} Set while open. */
  #opened;
  /** @type {(() => void) | undefined} */
  #unsubscribe;
  #filters;
  #readAll;
  #notice = element("div", "notice", { role: "status" });
  #emptyText = element("span", "");
  #empty = element("div", "empty", { role: "status" }, icon("bell"), this.#emptyText);
  #loading;
  #more;
  #scroller;
  #nearEnd;

  /**
   * @param {Belfry} client
   * @param {View} view
   * @param {HTMLButtonElement} anchor
   */
  constructor(client, view, anchor) {
    const { labels } = view;
    this.#client = client;
    this.#view = view;
    this.#anchor = anchor;
    this.#inbox = client.inbox;
    this.#filters = [client.inbox, new Inbox(client, { unread: true })].map((inbox, index) =>
      element(
        "button",
        "filter",
        { autofocus: !index, onclick: () => this.#show(inbox) },
        index ? labels.unread : labels.all,
      ),
    );
    this.#readAll = element(
      "button",
      "read-all",
      { onclick: () => this.watch(client.inbox.readAll()) },
      labels.readAll,
    );
    this.#loading = element(
      "div",
      "loading",
      { role: "progressbar", ariaLabel: labels.loading },
      ...[1, 2, 3].map(() => element("div", "")),
    );
    this.#more = element("button", "more", { onclick: () => this.#inbox.more() }, labels.more);
    this.#scroller = element("div", "scroller", {}, this.#list.node, this.#loading, this.#empty, this.#more);
    this.#nearEnd = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && this.#inbox.more(), {
      root: this.#scroller,
      rootMargin: "200px",
    });
    this.node = element(
      "div",
      "panel",
      { popover: "auto", role: "dialog", ariaLabel: labels.title, tabIndex: -1 },
      element("div", "header", {}, element("h2", "heading", {}, labels.title), this.#readAll),
      element("div", "filters", {}, ...this.#filters),
      this.#notice,
      this.#scroller,
    );
    this.node.addEventListener("beforetoggle", ({ newState }) => (newState === "open" ? this.#open() : this.#close()));
    anchor.popoverTargetElement = this.node;
  }

  get isOpen() {
    return Boolean(this.#opened);
  }

  /** Stops following the inbox, as when closed. */
  stop() {
    this.#opened?.abort();
    this.#opened = undefined;
    this.#unsubscribe?.();
    this.#nearEnd.disconnect();
    this.#anchor.ariaExpanded = "false";
  }

  /** Says so if a change fails. @param {Promise<unknown>} change */
  watch = async (change) => {
    this.#failed = await change.then(
      () => false,
      () => true,
    );
    this.render();
  };

  /** Draws once for all the events of a frame: a draw takes time for every row. */
  render() {
    if (this.#stale) return;
    this.#stale = true;
    queueMicrotask(() => this.#draw());
  }

  #draw() {
    this.#stale = false;
    if (!this.#opened) return;
    const { labels } = this.#view;
    const inbox = this.#inbox;
    const { notifications, hasMore, loading, error } = inbox.getSnapshot();
    const everything = inbox === this.#client.inbox;
    const hadFocus = this.node.matches(":focus-within");

    this.#filters.forEach((filter, index) => (filter.ariaPressed = String(everything === !index)));
    this.#readAll.hidden = !this.#client.inbox.getSnapshot().unread;
    setText(this.#notice, this.#failed ? labels.failed : this.#linkNotice());
    this.#list.render(notifications, this.#view.describe, (entry) => row(entry, this.#view, inbox, this.watch));
    this.#loading.hidden = !loading;
    this.#empty.hidden = loading || hasMore || notifications.length > 0;
    setText(this.#emptyText, error ? labels.unavailable : everything ? labels.empty : labels.emptyUnread);
    this.#more.hidden = !hasMore;
    // Observing afresh reports an end that is still in view after a page was added.
    this.#nearEnd.disconnect();
    if (!error) this.#nearEnd.observe(this.#more);
    if (hadFocus && !this.node.querySelector(":focus:not([hidden])")) this.node.focus();
  }

  #linkNotice() {
    const { status, error } = this.#client;
    if (status === "closed" && error) return this.#view.labels.stopped;
    return status === "closed" || status === "offline" ? this.#view.labels.offline : "";
  }

  #open() {
    const { signal } = (this.#opened = new AbortController());
    const ticker = setInterval(() => this.#tick(), 20_000);
    signal.onabort = () => clearInterval(ticker);
    for (const type of ["resize", "scroll"]) addEventListener(type, () => this.#place(), { signal, capture: true });
    this.#anchor.ariaExpanded = "true";
    this.#failed = false;
    this.#place();
    this.#show(this.#inbox);
  }

  #close() {
    this.stop();
    // Chromium gives the focus back by itself only to a popover's opener outside a shadow root.
    if (this.node.matches(":focus-within")) this.#anchor.focus({ preventScroll: true });
  }

  /** @param {Inbox} inbox */
  #show(inbox) {
    this.#unsubscribe?.();
    this.#inbox = inbox;
    this.#unsubscribe = inbox.subscribe(() => this.render());
    // Rows act on the store that they were drawn for.
    this.#list.clear();
    this.#draw();
  }

  #tick() {
    for (const time of this.node.querySelectorAll("time")) setText(time, this.#view.ago(time.dateTime));
  }

  /** Opens towards the middle of the window, and stays inside it. */
  #place() {
    const { top, bottom, left, right } = this.#anchor.getBoundingClientRect();
    const { clientWidth } = document.documentElement;
    const above = top > innerHeight - bottom;
    const { style } = this.node;
    const x = left + right > clientWidth ? `${right}px - var(--width)` : `${left}px`;
    style.left = `clamp(${MARGIN}px, ${x}, 100% - var(--width) - ${MARGIN}px)`;
    style.top = above ? "auto" : `${bottom + MARGIN}px`;
    style.bottom = above ? `${innerHeight - top + MARGIN}px` : "auto";
    style.setProperty("--room", `${(above ? top : innerHeight - bottom) - 2 * MARGIN}px`);
  }
}
