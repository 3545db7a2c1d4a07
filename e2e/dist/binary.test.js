import assert from "node:assert/strict";
import { readFile, readdir } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Tab } from "../browser/harness/tab.js";
import { DIST, ROOT, released, scratch, serve, sh, unpack } from "./outside.js";

/** Sends before, during and after, to a page that runs the binary's own client. */
async function mainJob(t, binary) {
  const { gateway, page, send } = await serve(t, binary);
  gateway.files.set("/", () => "<!doctype html><title>Shop</title>");
  await send({ title: "while away" });
  await page.goto(gateway.url);
  const tab = new Tab(page, "/token");
  await tab.start("/notify");
  await tab.seen("synced");
  await send({ title: "live" });
  const { at } = await send({ title: "delayed", delay: "1s" });

  await tab.received("while away", "live", "delayed");
  const [replayed, live, delayed] = await tab.events("notification");
  assert.deepEqual([replayed.replayed, live.replayed], [true, undefined]);
  assert.ok(Date.parse(delayed.sent_at) >= Date.parse(at));
}

test("the checksums hold, and cover every file", async () => {
  const checked = (await sh(DIST, ["shasum", "-a", "256", "-c", "SHA256SUMS"])).split("\n");
  const files = (await readdir(DIST)).filter((name) => name !== "SHA256SUMS");
  assert.deepEqual(checked.sort(), files.map((name) => `${name}: OK`).sort());
});

test("each archive holds a binary for its platform, built without C", async (t) => {
  const dir = await scratch(t);
  const archives = (await readdir(DIST)).map((name) => /^(belfry_.+_(\w+)_(\w+))\.(zip|tar\.gz)$/.exec(name)).filter(Boolean);
  assert.ok(archives.length > 0);
  for (const [name, folder, os, arch, kind] of archives) {
    await sh(dir, [...(kind === "zip" ? ["unzip", "-q"] : ["tar", "-xzf"]), join(DIST, name)]);
    const built = await sh(join(dir, folder), ["go", "version", "-m", os === "windows" ? "belfry.exe" : "belfry"]);
    for (const setting of [`GOOS=${os}`, `GOARCH=${arch}`, "CGO_ENABLED=0"]) assert.ok(built.includes(setting), `${name}: ${setting}`);
    assert.doesNotMatch(built, /kin-openapi|jsonschema/, "only tests need these");
    assert.match(await readFile(join(dir, folder, "THIRD_PARTY_LICENSES"), "utf8"), /go-redis\/v9\n\nCopyright/);
  }
});

test("the binary from the archive knows its version and does the main job", async (t) => {
  const folder = await unpack(t);
  const [, version] = /^belfry-(.+)\.tgz$/.exec(await released(".tgz"));
  const said = await sh(folder, ["./belfry", "version"]);
  assert.ok(said.includes(`v${version}`), said);
  await mainJob(t, join(folder, "belfry"));
});

test("a binary that go install builds from a git URL does the main job", async (t) => {
  const dir = await scratch(t);
  const module = await sh(ROOT, ["go", "list", "-m"]);
  const commit = await sh(ROOT, ["git", "rev-parse", "HEAD"]);
  await sh(dir, ["go", "install", `${module}/cmd/belfry@${commit}`], {
    GOBIN: dir,
    GOPRIVATE: module,
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.${pathToFileURL(ROOT)}.insteadOf`,
    GIT_CONFIG_VALUE_0: `https://${module}`,
  });
  assert.match(await sh(dir, ["./belfry", "version"]), /v\d+\.\d+\.\d+/);
  await mainJob(t, join(dir, "belfry"));
});
