import { Failure, base, call, route } from "./api.js";
import { Outcome, card, h, heading, link, name, setText } from "./elements.js";
import { counted, moment } from "./format.js";
import { field, form, input, select, typed } from "./forms.js";

/** @import { Context } from "./console.js" */
/** @import { Child } from "./elements.js" */

const DESTINATIONS = ["user", "topic", "queue"];

/** @param {Context} context */
export function send({ values }) {
  const chosen = DESTINATIONS.find((kind) => values[kind]) ?? "user";
  const destination = select("destination", DESTINATIONS, chosen);
  const recipient = input("recipient", values[chosen], { required: true });
  const priority = select("priority", ["high", "normal", "low"], "normal");
  const data = h("textarea", { name: "data", rows: 3, spellcheck: false, placeholder: '{"order": 7}' });
  const texts = {
    title: input("title", "Test from the console"),
    body: input("body"),
    url: input("url", "", { placeholder: "/orders/7" }),
    kind: input("kind", "", { placeholder: "order.shipped" }),
    delay: input("delay", "", { placeholder: "30s" }),
    ttl: input("ttl", "", { placeholder: "1h" }),
  };
  const [outcome, curl] = [new Outcome(), h("pre")];
  // The id changes only with the form or after an answer, so a retry can't send twice.
  let id = newID();

  /** @param {{id?: string}} [extra] */
  function json(extra) {
    const given = Object.entries(texts).flatMap(([member, control]) =>
      typed(control) ? [[member, typed(control)]] : [],
    );
    const members = {
      ...extra,
      [destination.value]: typed(recipient),
      ...Object.fromEntries(given),
      priority: priority.value,
    };
    // The data goes as typed, since parsing it would round a large number.
    return data.value.trim()
      ? `${JSON.stringify(members).slice(0, -1)},"data":${data.value.trim()}}`
      : JSON.stringify(members);
  }

  async function submit() {
    const [kind, to] = [destination.value, typed(recipient)];
    for (const control of node.elements) control.ariaInvalid = null;
    outcome.say("Sending…");
    try {
      checkData(data.value);
      const accepted = await call("POST", "notifications", json({ id }));
      id = newID();
      outcome.say(...(await describe(kind, to, accepted)));
    } catch (error) {
      outcome.fail(error);
      const member = (error instanceof Failure && error.field) || "";
      const control = member === kind ? recipient : node.elements.namedItem(member);
      if (control instanceof HTMLElement) Object.assign(control, { ariaInvalid: "true" }).focus();
    }
  }

  const node = form(
    "card",
    submit,
    h("div", "fields", field("To", destination, "narrow"), field("Id or name", recipient)),
    h("div", "fields", field("Title", texts.title), field("Priority", priority, "narrow")),
    field("Body", texts.body),
    h("div", "fields", field("URL", texts.url), field("Kind", texts.kind)),
    h("div", "fields", field("Delay", texts.delay), field("Time to live", texts.ttl)),
    field("Data, as JSON", data),
    h("div", {}, h("button", "primary", "Send")),
    outcome.node,
  );
  node.oninput = () => {
    id = newID();
    setText(curl, command(json()));
  };
  setText(curl, command(json()));

  return [
    heading("Send", "A real notification, sent as your backend would send it."),
    h("div", "halves", node, card("The same from a terminal", curl)),
  ];
}

/** Not randomUUID(), which a page on plain HTTP lacks. */
const newID = () => `console-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

/** @param {string} text */
function checkData(text) {
  try {
    JSON.parse(text.trim() || "null");
  } catch (error) {
    const message = `data: is not JSON (${/** @type {Error} */ (error).message})`;
    throw new Failure({ code: "invalid_field", field: "data", message });
  }
}

/** @param {string} json */
function command(json) {
  const quote = (/** @type {string} */ text) => `'${text.replaceAll("'", "'\\''")}'`;
  const parts = [
    `curl ${quote(`${base}v1/notifications`)}`,
    '-H "Authorization: Bearer $BELFRY_API_KEY"',
    `-d ${quote(json)}`,
  ];
  return parts.join(" \\\n  ");
}

/**
 * Says what became of an accepted notification, and where to look next.
 * @param {string} kind
 * @param {string} to
 * @param {{id: string, schedule?: string, at: string}} accepted
 * @returns {Promise<Child[]>}
 */
async function describe(kind, to, { id, schedule, at }) {
  if (schedule)
    return ["Scheduled for ", moment(at), ". ", link("schedules", { prefix: schedule }, "See the schedule")];
  const sent = ["Sent as ", name(id), ". "];
  if (kind === "queue") return [...sent, link("queues", { queue: to }, "See the queue")];
  // It was sent, even if this can't be found out.
  const audience = await call("GET", kind === "user" ? route`users/${to}` : route`topics/${to}`).catch(() => undefined);
  if (kind === "topic") {
    const { listeners, followers } = audience ?? {};
    return [
      ...sent,
      audience && `The topic has ${counted(listeners, "listener")} and ${counted(followers, "follower")}.`,
    ];
  }
  const presence = audience && (audience.online ? "The user is online. " : "The user is offline, so it waits. ");
  return [...sent, presence, link("users", { user: to, find: id }, "Trace it")];
}
