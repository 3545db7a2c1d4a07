import assert from "node:assert/strict";
import { test } from "node:test";
import { useBell } from "./harness/bell.js";
import { useSite } from "./harness/site.js";

const site = useSite();
const bellTab = useBell(site);

for (const tokenAs of ["object", "string"]) {
  test(`token-url may answer with a JSON ${tokenAs}`, async () => {
    const ann = await site.visitor();
    await ann.send("a");
    await (await bellTab(ann, { tokenAs })).shows("badge", "1");
  });
}

test("client, labels and format may be set before the element is defined", async () => {
  const ann = await site.visitor();
  await ann.send({ kind: "order.shipped", data: { order: 7 } }, { kind: "unknown" });
  const tab = await ann.connect();
  await tab.page.evaluate(async () => {
    const bell = document.querySelector("main").appendChild(document.createElement("belfry-bell"));
    Object.assign(bell, {
      lang: "de",
      client: window.belfry,
      labels: { title: "Mitteilungen", count: (unread) => `${unread} ungelesen` },
      format: ({ data }) => data && `Bestellung ${data.order}`,
    });
    await import("/one/static/bell.js");
  });
  await tab.page.getByRole("button", { name: "Mitteilungen, 2 ungelesen" }).click();
  assert.deepEqual(await tab.page.locator("[part=title], time").allTextContents(), [
    "unknown",
    "jetzt",
    "Bestellung 7",
    "jetzt",
  ]);

  await tab.page.evaluate(() => document.querySelector("belfry-bell").remove());
  await ann.send("the page's client stays open");
  await tab.seen("notification", 3);
  assert.equal(tab.sockets.length, 1);
});

test("setting equal labels and a new format, as a framework does, keeps the user's place", async () => {
  const ann = await site.visitor();
  await ann.send("b", "a");
  const tab = await bellTab(ann);
  await tab.toggle();
  await tab.part("content").last().focus();
  await tab.page.evaluate(() => {
    Object.assign(document.querySelector("belfry-bell"), {
      labels: { count: String },
      format: ({ title }) => title.toUpperCase(),
    });
  });
  await tab.focused("B");
  assert.equal(await tab.part("button").getAttribute("aria-label"), "Notifications, 2");
});

test("a bell keeps its own connection when moved, and closes it when removed", async () => {
  const tab = await bellTab(await site.visitor());
  await tab.page.evaluate(() => {
    window.belfry = document.querySelector("belfry-bell").client;
    document.body.append(document.querySelector("belfry-bell"));
  });
  await tab.status("connected");
  await tab.page.evaluate(() => document.querySelector("belfry-bell").remove());
  await tab.status("closed");
  assert.equal(tab.sockets.length, 1);
});
