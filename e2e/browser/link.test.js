import assert from "node:assert/strict";
import { test } from "node:test";
import { useSite } from "./harness/site.js";

const site = useSite();

/** Checks that the client stopped for that reason, and that nothing wakes it. */
async function stopped(tab, code) {
  await tab.status("closed");
  assert.equal(await tab.page.evaluate(() => window.belfry.error?.code), code);
  await tab.page.clock.install();
  await tab.page.evaluate(() => dispatchEvent(new Event("online")));
  await tab.show();
  await tab.page.clock.runFor(120_000);
  assert.equal((await tab.events("status")).at(-1), "closed");
}

for (const code of [1000, 1012, 1013, 4429, 4999]) {
  test(`after close code ${code} the client waits, then resumes with its cursor and its token`, async () => {
    const ann = await site.visitor();
    const tab = await ann.connectFrozen();
    site.gateway.close(code);
    await tab.status("offline");
    await ann.send("missed");
    assert.equal(tab.sockets.length, 1);

    await tab.page.clock.runFor(500);
    await tab.received("missed");
    assert.equal(tab.sent("connect")[1].cursor, (await tab.events("synced"))[0].cursor);
    assert.equal(ann.issued, 1);
  });
}

for (const code of [4419, 4401, 4403]) {
  test(`after close code ${code} the client comes back with a new token, each time`, async () => {
    const ann = await site.visitor();
    const tab = await ann.connect();
    for (const connections of [2, 3]) {
      site.gateway.close(code);
      await tab.seen("synced", connections);
      assert.equal(ann.issued, connections);
    }
  });
}

for (const code of [4400, 1009]) {
  test(`after close code ${code} the client stops and reports`, async () => {
    const tab = await (await site.visitor()).connect();
    site.gateway.close(code);
    await stopped(tab, code);
    assert.equal(tab.sockets.length, 1);
  });
}

for (const [name, token] of [
  ["a malformed token", () => "nonsense"],
  ["a user id with a newline", () => site.sign({ sub: "ann\nbob", exp: Math.ceil(Date.now() / 1000) + 60 })],
]) {
  test(`${name} is tried twice, then reported`, async () => {
    const ann = await site.visitor();
    ann.forged = token();
    const tab = await ann.tab();
    await tab.start();
    await stopped(tab, 4401);
    assert.deepEqual([ann.issued, tab.sockets.length], [2, 2]);
  });
}

test("a revoked user whose application has no newer token is stopped", async () => {
  const ann = await site.visitor();
  ann.forged = ann.issue().trim();
  const tab = await ann.connect();
  await site.call("POST", `/v1/users/${ann.user}/revoke`);
  await stopped(tab, 4403);
  assert.equal(tab.sockets.length, 2);
});

test("close() is final, and silent", async () => {
  const tab = await (await site.visitor()).connect();
  await tab.page.evaluate(() => window.belfry.close());
  await stopped(tab, undefined);
});

test("a link that has gone silent is noticed after two pings, and replaced", async () => {
  const ann = await site.visitor();
  const tab = await ann.connectFrozen();
  site.gateway.freeze();
  await ann.send("into the void");
  await tab.page.clock.runFor(50_000);
  await tab.status("connected");
  await tab.page.clock.runFor(1500);
  await tab.received("into the void");
});

test("waits between attempts grow to at most 30 s, and end when the tab or the network comes back", async () => {
  const tab = await (await site.visitor()).connectFrozen();
  await tab.page.evaluate(() => {
    const { setTimeout } = window;
    window.waits = [];
    window.setTimeout = (callback, wait, ...rest) => (
      wait === 15_000 || window.waits.push(wait),
      setTimeout(callback, wait, ...rest)
    );
  });
  site.gateway.refusing = true;
  site.gateway.cut();
  for (let attempts = 1; attempts <= 9; attempts++) {
    await tab.holds(() => window.waits.length, attempts);
    if (attempts < 9) await tab.page.clock.runFor(Math.ceil(await tab.page.evaluate(() => window.waits.at(-1))));
  }
  const waits = await tab.page.evaluate(() => window.waits);
  assert.ok(waits[0] <= 500 && waits.slice(6).every((wait) => wait >= 7500 && wait <= 30_000), String(waits));
  assert.equal(new Set(waits).size, waits.length, "the waits are jittered");

  site.gateway.refusing = false;
  await tab.show();
  await tab.seen("synced", 2);
  site.gateway.cut();
  await tab.status("offline");
  await tab.page.evaluate(() => dispatchEvent(new Event("online")));
  await tab.seen("synced", 3);
});

test("a node's restart loses nothing", async () => {
  const ann = await site.visitor();
  const tab = await ann.connect();
  await site.nodes.one.stop();
  await tab.status("offline");
  await ann.send("meanwhile");
  await site.startNode("one");
  await tab.received("meanwhile");
});

test("the socket keeps the path prefix, however the address is spelled", async () => {
  const ann = await site.visitor();
  const tab = await ann.tab();
  const address = `${site.gateway.url.replace("http", "ws")}/two`;
  const urls = ["/two", "/two/", "two", `${site.gateway.url}/two`, address];
  await tab.page.evaluate(
    async ({ urls, token }) => {
      const { Belfry } = await import("/two/static/belfry.js");
      await Promise.all(urls.map((url) => new Promise((synced) => new Belfry({ url, token }).on("synced", synced))));
    },
    { urls, token: ann.issue().trim() },
  );
  assert.deepEqual(
    tab.sockets.map(({ url }) => url),
    urls.map(() => `${address}/v1/ws`),
  );
});

test("a page on an allowed origin uses a node on another: module, socket and requests", async () => {
  const ann = await site.visitor();
  const tab = await (await site.visitor({ user: ann.user, bypassCSP: true })).connect(site.nodes.one.url);
  const [id] = await ann.send("across");
  await tab.received("across");
  await tab.page.evaluate((id) => window.belfry.inbox.read(id), id);
  assert.equal((await ann.inbox()).unread, 0);
});
