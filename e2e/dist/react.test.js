import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { cp, readFile, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { eventually } from "../browser/harness/tab.js";
import { DIST, released, scratch, serve, sh, unpack } from "./outside.js";

test("the npm tarball works in a Vite and React application with strict TypeScript", async (t) => {
  const app = await scratch(t);
  await cp(new URL("app", import.meta.url), app, { recursive: true });
  await sh(app, ["npm", "install", "--no-audit", "--no-fund", join(DIST, await released(".tgz"))]);
  const [, example] = /```tsx\n(.*?)```/s.exec(await readFile(join(app, "node_modules/belfry/README.md"), "utf8"));
  await writeFile(join(app, "readme.tsx"), example);
  await sh(app, ["npm", "run", "build"]);

  const { gateway, page, send } = await serve(t, join(await unpack(t), "belfry"));
  const built = (path) => () => readFileSync(join(app, "dist", path));
  gateway.files.set("/", built("index.html"));
  for (const name of await readdir(join(app, "dist/assets"))) gateway.files.set(`/assets/${name}`, built(`assets/${name}`));
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));

  await send({ title: "Order packed" });
  await page.goto(gateway.url);
  await page.getByRole("heading", { name: "1 unread" }).waitFor();
  await send({ title: "Order shipped" });
  await eventually(() => page.locator("ol b").allTextContents(), ["Order shipped", "Order packed"]);

  await page.getByRole("button", { name: "News, 2 unread" }).click();
  await page.getByText("Shop: Order shipped").first().click();
  await page.getByText("Opened Order shipped").waitFor();
  await eventually(() => page.locator("ol b").allTextContents(), ["Order packed"]);
  assert.deepEqual(errors, []);
});
