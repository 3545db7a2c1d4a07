import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./harness/axe.js";
import { useBell } from "./harness/bell.js";
import { useSite } from "./harness/site.js";
import { eventually } from "./harness/tab.js";

const site = useSite();
const bellTab = useBell(site);

test("axe-core finds no violation in any state", async () => {
  const ann = await site.visitor();
  const tab = await bellTab(ann);
  await tab.toggle();
  await tab.shows("empty", "No notifications yet");
  await assertAccessible(tab.page);

  await tab.toggle();
  const [read] = await ann.send("seen", { title: "urgent", body: "text", priority: "high", url: "/orders/7" });
  await tab.toasts("seen", "urgent");
  await assertAccessible(tab.page);

  await ann.inbox("/read", { ids: [read] });
  await tab.toggle();
  await tab.press("Snooze", "urgent");
  await ann.context.setOffline(true);
  await tab.shows("notice", "Offline. New notifications will arrive when you’re back.");
  await assertAccessible(tab.page);
});

test("the panel shows that it is loading, then that it could not, then recovers", async () => {
  const ann = await site.visitor();
  await ann.send("a");
  const tab = await bellTab(ann);
  const request = new Promise((resolve) => tab.page.route("**/v1/inbox?*", resolve, { times: 1 }));
  await tab.toggle();
  await tab.press("Unread");
  await tab.page.getByRole("progressbar").waitFor();
  await assertAccessible(tab.page);
  await (await request).abort();
  await tab.shows("empty", "Notifications could not be loaded.");
  await tab.press("All");
  await tab.press("Unread");
  await tab.lists("a");
});

test("it works by keyboard alone, and the focus survives every change", async () => {
  const ann = await site.visitor();
  await ann.send("c", "b", "a");
  const tab = await bellTab(ann);
  const keys = async (...names) => {
    for (const name of names) await tab.page.keyboard.press(name);
  };
  await keys("Tab");
  await tab.focused("Notifications, 3 unread");
  await keys("Enter");
  await tab.focused("All");
  await keys("Tab", "Tab", "ArrowDown");
  await ann.send("new");
  await tab.lists("new", "a", "b", "c");
  await tab.focused("b");

  await keys("Tab", "Enter");
  await tab.focused("Mark as unread");
  await keys("Tab", "Tab", "Enter");
  await tab.lists("new", "a", "c");
  await tab.focused("c");
  await keys("Tab", "Tab", "Enter");
  await tab.focused("1 hour");
  await keys("Enter");
  await tab.lists("new", "a");
  await tab.focused("a");
  await keys("Home");
  await tab.focused("new");
  await keys("Escape");
  await tab.focused("Notifications, 2 unread");
  await tab.lists();
  await eventually(
    async () =>
      (await site.call("GET", `/v1/users/${ann.user}/trace`)).notifications.find(({ title }) => title === "c").state,
    "snoozed",
  );
});

test("on a phone the panel stays inside the window, from any corner and with any text", async () => {
  const ann = await site.visitor({ viewport: { width: 320, height: 568 }, hasTouch: true, isMobile: true });
  await ann.send(...Array(12).fill({ title: "W".repeat(300), body: "word ".repeat(300) }));
  const tab = await bellTab(ann);
  for (const inset of ["0 auto auto 0", "0 0 auto auto", "auto 0 0 auto", "auto auto 0 140px"]) {
    await tab.page
      .locator("belfry-bell")
      .evaluate((bell, inset) => Object.assign(bell.style, { position: "fixed", inset }), inset);
    await tab.toggle();
    const { x, y, width, height } = await tab.part("panel").boundingBox();
    assert.ok(
      x >= 0 && y >= 0 && x + width <= 320 && y + height <= 568 && width > 290 && height > 400,
      `${inset}: ${[x, y, width, height]}`,
    );
    assert.equal(await tab.part("scroller").evaluate((scroller) => scroller.scrollWidth - scroller.clientWidth), 0);
    await tab.toggle();
  }
});
