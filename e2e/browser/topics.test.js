import assert from "node:assert/strict";
import { test } from "node:test";
import { useSite } from "./harness/site.js";
import { eventually } from "./harness/tab.js";

const site = useSite();

/** Subscribes under a name, and records there what the subscription is told. */
async function subscribe(tab, pattern, name = pattern) {
  await tab.page.evaluate(
    ([pattern, name]) => {
      const told = (window.events[name] = []);
      const options = { onReady: () => told.push("ready"), onError: ({ code }) => told.push(code) };
      (window.stops ??= {})[name] = window.belfry.subscribe(pattern, ({ topic }) => told.push(topic), options);
    },
    [pattern, name],
  );
  await tab.seen(name);
}

const told = (tab, name, ...expected) => eventually(() => tab.events(name), expected);
const publish = (...topics) => site.send(...topics.map((topic) => ({ topic, data: 0 })));

test("a message goes once to each subscription that it matches", async () => {
  const tab = await (await site.visitor()).connect();
  for (const pattern of ["orders.*", "orders.?", "orders.*.paid", "orders.(1)+"]) await subscribe(tab, pattern);
  await publish("orders.é", "orders.11", "orders.eu.7.paid", "orders.(1)+");

  await tab.seen("message", 4);
  await told(tab, "orders.*", "ready", "orders.é", "orders.11", "orders.eu.7.paid", "orders.(1)+");
  await told(tab, "orders.?", "ready", "orders.é");
  await told(tab, "orders.*.paid", "ready", "orders.eu.7.paid");
  await told(tab, "orders.(1)+", "ready", "orders.(1)+");
});

test("a pattern full of stars does not hang the page", async () => {
  const tab = await (await site.visitor()).connect();
  const stars = `${"a*".repeat(20)}b`;
  await subscribe(tab, stars);
  await subscribe(tab, "a*");
  await publish("a".repeat(255));
  await tab.seen("a*", 2);
  await told(tab, stars, "ready");
});

test("a shared pattern ends with its last subscriber", async () => {
  const tab = await (await site.visitor()).connect();
  await subscribe(tab, "orders.*", "first");
  await subscribe(tab, "orders.*", "second");
  await tab.page.evaluate(() => (window.stops.first(), window.stops.first()));
  await publish("orders.1");
  await told(tab, "second", "ready", "orders.1");
  await told(tab, "first", "ready");

  await tab.page.evaluate(() => window.stops.second());
  await eventually(() => [tab.sent("subscribe").length, tab.sent("unsubscribe").length], [1, 1]);
});

test("subscriptions come back after a reconnect", async () => {
  const tab = await (await site.visitor()).connect();
  await subscribe(tab, "orders.*");
  site.gateway.cut();
  await told(tab, "orders.*", "ready", "ready");
  await publish("orders.2");
  await told(tab, "orders.*", "ready", "ready", "orders.2");
});

test("a pattern that is refused, or that a new token no longer grants, is reported", async () => {
  const ann = await site.visitor();
  ann.lifetime = 50;
  const tab = await ann.connectFrozen();
  await subscribe(tab, "secrets.*");
  await told(tab, "secrets.*", "forbidden");
  await subscribe(tab, "orders.*");
  ann.topics = [];
  await tab.page.clock.fastForward(45_000);
  await told(tab, "orders.*", "ready", "forbidden");
  assert.equal(tab.sockets.length, 1);
});

test("a guest gets public topics, and pings keep the quiet link open", async () => {
  await site.startNode("public", { BELFRY_PUBLIC_TOPICS: "news.*", BELFRY_PING: "1s" });
  const tab = await (await site.visitor()).tab();
  await tab.stopClock();
  await tab.start("/public", { guest: true });
  await subscribe(tab, "news.*");
  // Twice 2 s is more than the 3 s of silence that the client allows.
  await tab.page.clock.runFor(2000);
  const pings = () => tab.sockets[0].received.filter(({ type }) => type === "ping").length;
  const before = pings();
  await eventually(() => pings() > before, true);
  await tab.page.clock.runFor(2000);
  await publish("news.sport");
  await told(tab, "news.*", "ready", "news.sport");
  assert.deepEqual(await tab.events("status"), ["connected"]);
});

test("a transient notification is a message, for no pattern", async () => {
  const ann = await site.visitor();
  const tab = await ann.connect();
  await subscribe(tab, "a*");
  await ann.send({ title: "typing", transient: true });
  await tab.seen("message");
  await tab.received();
  await told(tab, "a*", "ready");
});
