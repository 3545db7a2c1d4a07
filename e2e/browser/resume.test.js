import assert from "node:assert/strict";
import { test } from "node:test";
import { useSite } from "./harness/site.js";

const site = useSite();
const numbered = (count) => Array.from({ length: count }, (_, index) => `n${index}`);

test("what was sent while offline is replayed by priority, once, on another node", async (t) => {
  t.after(() => site.gateway.routes.set("/one", site.nodes.one.port));
  const ann = await site.visitor();
  const tab = await ann.connect();
  await ann.send("live");
  await tab.received("live");

  await ann.context.setOffline(true);
  await tab.status("offline");
  await ann.send({ title: "low", priority: "low" }, "first", { title: "high", priority: "high" }, "second");
  site.gateway.routes.set("/one", site.nodes.two.port);
  await ann.context.setOffline(false);
  await tab.seen("synced", 2);
  await ann.send("live again");

  await tab.received("live", "high", "first", "second", "low", "live again");
  assert.deepEqual(
    (await tab.events("notification")).map(({ replayed }) => replayed === true),
    [false, true, true, true, true, false],
  );
  assert.deepEqual(await tab.events("gap"), []);
});

test("a client that has received nothing yet misses nothing, though another device acknowledged it", async () => {
  const ann = await site.visitor();
  const tab = await ann.connect();
  await tab.page.evaluate(() => window.belfry.close());
  const phone = await (await site.visitor({ user: ann.user })).connect("/two");
  await ann.send("missed");
  await phone.received("missed");
  await phone.acknowledged();

  await tab.page.evaluate(() => window.belfry.connect());
  await tab.received("missed");
});

test("a reload resumes from this browser's own cursor", async () => {
  const ann = await site.visitor();
  await ann.send("before");
  const tab = await ann.connect();
  await tab.acknowledged();
  await tab.page.reload();
  await ann.send("during");
  await (await (await site.visitor({ user: ann.user })).connect()).acknowledged();

  await tab.start();
  await tab.seen("synced");
  await tab.received("during");
});

test("a new phone is replayed nothing that the laptop acknowledged, and lists it all", async () => {
  const ann = await site.visitor();
  await ann.send(...numbered(500));
  const laptop = await ann.connect();
  await laptop.received(...numbered(500));
  await laptop.acknowledged();

  const phone = await (await site.visitor({ user: ann.user })).connect("/two");
  await phone.received();
  const listed = await phone.page.evaluate(async () => {
    const { inbox } = window.belfry;
    await inbox.reload();
    while (inbox.getSnapshot().hasMore) await inbox.more();
    return inbox.getSnapshot().notifications.map(({ title }) => title);
  });
  assert.deepEqual(listed, numbered(500).reverse());
});

test("each user of a browser has a cursor of their own", async () => {
  const browser = await site.visitor({ user: "ann" });
  await browser.send("for ann");
  const tab = await browser.connect();
  await tab.acknowledged();

  browser.user = "zoë";
  await browser.send("for zoë");
  await tab.page.evaluate(() => (window.belfry.close(), window.belfry.connect()));
  await tab.seen("synced", 2);
  await tab.received("for ann", "for zoë");
  assert.deepEqual(await tab.events("gap"), []);
  assert.equal(await tab.page.evaluate(() => window.belfry.user), "zoë");
});

test("another user's cursor gives a reset, and only one's own notifications", async () => {
  const browser = await site.visitor({ user: "first" });
  await browser.send("for the first");
  const tab = await browser.connect();
  await tab.acknowledged();
  await tab.page.reload();
  await tab.page.evaluate(() =>
    localStorage.setItem(localStorage.key(0).replace(/first$/, "second"), localStorage.getItem(localStorage.key(0))),
  );

  browser.user = "second";
  await browser.send("for the second");
  await tab.start();
  await tab.seen("synced");
  await tab.received("for the second");
  assert.deepEqual(
    (await tab.events("gap")).map(({ reason }) => reason),
    ["reset"],
  );
});

test("a notification whose listener has not finished comes again after a reload", async () => {
  const ann = await site.visitor();
  const tab = await ann.connect();
  await tab.page.evaluate(() =>
    window.belfry.on("notification", ({ title }) => title === "stuck" && new Promise(() => {})),
  );
  await ann.send("done", "stuck", "behind it");
  await tab.received("done", "stuck", "behind it");
  const [done] = await tab.events("notification");
  await tab.holds(() => localStorage.getItem(localStorage.key(0)), done.cursor);
  assert.equal(tab.sent("ack").at(-1).cursor, done.cursor);

  await tab.page.reload();
  await tab.start();
  await tab.received("stuck", "behind it");
});

test("a listener that throws is reported, and holds up nothing", async () => {
  const ann = await site.visitor();
  const tab = await ann.connect();
  await tab.page.evaluate(() => window.belfry.on("notification", ({ title }) => Promise.reject(new Error(title))));
  await ann.send("a", "b");
  await tab.received("a", "b");
  await tab.acknowledged();
  assert.deepEqual(ann.errors.splice(0), ["a", "b"]);
});

test("what arrives before anything listens is kept for the first listener", async () => {
  const ann = await site.visitor();
  await ann.send("early");
  const tab = await ann.tab();
  await tab.start("/one", { types: ["synced"] });
  await tab.seen("synced");

  await tab.page.evaluate(() => {
    window.events.notification = [];
    window.belfry.on("notification", (event) => window.events.notification.push(event));
  });
  await tab.received("early");
});

test("a browser that blocks storage still resumes", async () => {
  const ann = await site.visitor();
  await ann.context.addInitScript(() => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Access is denied", "SecurityError");
      },
    });
  });
  const tab = await ann.connect();
  await ann.send("before");
  await tab.received("before");
  await tab.acknowledged();
  site.gateway.cut();
  await ann.send("after");
  await tab.received("before", "after");
});

test("a lone surrogate in a body is delivered without closing the socket", async () => {
  const ann = await site.visitor();
  const tab = await ann.connect();
  await ann.send({ title: "torn", body: "half \ud83d" }, "next");
  await tab.received("torn", "next");
  assert.match((await tab.events("notification"))[0].body, /^half [\ud83d\ufffd]$/u);
  assert.equal(tab.sockets.length, 1);
});
