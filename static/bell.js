import { Belfry } from "./belfry.js";
import { Panel } from "./bell-panel.js";
import { STYLE } from "./bell-style.js";
import { LABELS, describe, relativeTimes } from "./bell-text.js";
import { Toasts } from "./bell-toasts.js";
import { element, icon, setText } from "./dom.js";

/** @import { View } from "./bell-row.js" */
/** @import { Format, Labels } from "./bell-text.js" */

/** A server has no HTMLElement, and must still be able to import this module. */
const Base = globalThis.HTMLElement ?? Object;

/**
 * `<belfry-bell url token-url>`: a user's inbox behind a bell. Opening a notification fires `belfry-open`,
 * whose `detail` is the notification; cancelling it stops the browser from following the URL.
 */
export class BelfryBell extends Base {
  static observedAttributes = ["url", "token-url"];

  #root = this.attachShadow({ mode: "open" });
  /** @type {Belfry | undefined} The page's client, which the bell never closes. */
  #given;
  /** @type {Belfry | undefined} */
  #own;
  #labels = LABELS;
  /** @type {Format | undefined} */
  #format;
  /** @type {(() => void)[]} */
  #stops = [];
  #stale = false;
  /** @type {(() => void) | undefined} Brings what is drawn up to date. */
  #render;

  constructor() {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    this.#root.adoptedStyleSheets = [sheet];
    // What the page set before this class was defined hides the accessors.
    for (const name of ["client", "labels", "format"]) {
      const early = Object.getOwnPropertyDescriptor(this, name);
      if (early && Reflect.deleteProperty(this, name)) Reflect.set(this, name, early.value);
    }
  }

  /** @returns {Belfry | undefined} The client that was given, or else one made from the attributes. */
  get client() {
    const tokenURL = this.getAttribute("token-url");
    if (!this.#given && tokenURL && this.isConnected) {
      this.#own ??= connect(this.getAttribute("url") ?? undefined, tokenURL);
    }
    return this.#given ?? this.#own;
  }

  set client(client) {
    if (client === (this.#given ?? this.#own)) return;
    this.#given = client;
    this.#disconnect();
  }

  /** @returns {Partial<Labels>} Set any of them; the rest stay in English. */
  get labels() {
    return this.#labels;
  }

  set labels(labels) {
    // A framework may set equal labels on each of its renders, which must not cost the user's place.
    const before = JSON.stringify(this.#labels);
    this.#labels = { ...LABELS, ...labels };
    if (before === JSON.stringify(this.#labels)) this.#render?.();
    else this.#invalidate();
  }

  get format() {
    return this.#format;
  }

  set format(format) {
    this.#format = format;
    this.#render?.();
  }

  connectedCallback() {
    this.#invalidate();
  }

  disconnectedCallback() {
    // A bell that is only moved keeps its connection.
    queueMicrotask(() => this.isConnected || this.#disconnect());
  }

  /**
   * @param {string} _name
   * @param {string | null} old
   * @param {string | null} value
   */
  attributeChangedCallback(_name, old, value) {
    if (old !== value) this.#disconnect();
  }

  #disconnect() {
    this.#own?.close();
    this.#own = undefined;
    this.#invalidate();
  }

  /** Draws afresh, once, after the page has set all that it is setting. */
  #invalidate() {
    if (this.#stale) return;
    this.#stale = true;
    queueMicrotask(() => {
      this.#stale = false;
      const stops = this.#stops;
      const wasOpen = this.#root.querySelector("[part=panel]:popover-open");
      // The new listeners come first, so that the store stays loaded.
      this.#stops = this.isConnected ? this.#draw() : [];
      for (const stop of stops) stop();
      if (wasOpen) this.#root.querySelector("button")?.click();
    });
  }

  /** @returns {(() => void)[]} What undoes it. */
  #draw() {
    const { client } = this;
    const labels = this.#labels;
    const badge = element("span", "badge", { hidden: true });
    const button = element(
      "button",
      "button",
      { ariaLabel: labels.title, ariaHasPopup: "dialog", ariaExpanded: "false", disabled: !client },
      element("slot", "", { name: "icon" }, icon("bell")),
      badge,
    );
    this.#root.replaceChildren(button);
    if (!client) return [];

    /** @type {View} */
    const view = {
      labels,
      describe: (notification) => describe(notification, labels, this.#format),
      ago: relativeTimes(this.closest("[lang]")?.getAttribute("lang") ?? document.documentElement.lang),
      open: (notification, click) => {
        const event = new CustomEvent("belfry-open", {
          detail: notification,
          bubbles: true,
          composed: true,
          cancelable: true,
        });
        // A link opened in another tab or window is not for the page's router.
        const aside = notification.url && (click.button || click.ctrlKey || click.metaKey || click.shiftKey);
        if (!aside && !this.dispatchEvent(event)) click.preventDefault();
        if (!notification.read) panel.watch(client.inbox.read(notification.id));
        if (!aside && panel.isOpen && (notification.url || event.defaultPrevented)) panel.node.hidePopover();
      },
    };
    const panel = new Panel(client, view, button);
    const toasts = new Toasts(view);
    button.onclick = () => toasts.withdraw();
    this.#root.append(panel.node, toasts.node, toasts.announcer);

    let { user } = client;
    const render = () => {
      if (user !== client.user) toasts.withdraw();
      user = client.user;
      const { unread } = client.inbox.getSnapshot();
      badge.hidden = !unread;
      setText(badge, unread > 99 ? "99+" : String(unread));
      button.ariaLabel = unread ? `${labels.title}, ${this.#labels.count(unread)}` : labels.title;
      button.dataset.status = client.status;
      panel.render();
    };
    const wantsToast = () => toasts.node.isConnected && !panel.isOpen && this.getAttribute("toasts") !== "off";
    this.#render = render;
    render();
    return [
      client.inbox.subscribe(render),
      client.on("status", render),
      client.on("notification", (event) => wantsToast() && toasts.show(event), {
        oneTab: "belfry-bell",
        replayed: false,
      }),
      client.on("changed", (event) => toasts.withdraw(event)),
      () => panel.stop(),
    ];
  }
}

/**
 * Makes a bell's own client. No code of the page's watches it, so it tells the console why it is down.
 * @param {string | undefined} url
 * @param {string} tokenURL
 */
function connect(url, tokenURL) {
  const client = new Belfry({ url, token: () => fetchToken(tokenURL) });
  client.on("status", (status) => client.error && console.warn(`belfry-bell is ${status}: ${client.error.message}`));
  return client;
}

/** @param {string} url Answers with a token, as text, as a JSON string or as `{"token": …}`. */
async function fetchToken(url) {
  const response = await fetch(url, { cache: "no-store" });
  if (!response.ok) throw new Error(`token-url answered ${response.status}`);
  const text = (await response.text()).trim();
  const answer = /^["{]/.test(text) ? JSON.parse(text) : text;
  const token = answer.token ?? answer;
  if (typeof token !== "string") throw new Error('token-url answered JSON with no "token"');
  return token;
}

if (globalThis.customElements && !customElements.get("belfry-bell")) customElements.define("belfry-bell", BelfryBell);
