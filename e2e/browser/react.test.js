import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { useSite } from "./harness/site.js";
import { eventually } from "./harness/tab.js";

const root = fileURLToPath(new URL("../../", import.meta.url));
const site = useSite();

/** The manual's React example, bundled with what mounts it in strict mode. */
async function example() {
  const [, code] = /```jsx\n(.*?)```/s.exec(await readFile(`${root}docs/bell.md`, "utf8"));
  const contents = `${code}
    import { StrictMode } from "react";
    import { createRoot } from "react-dom/client";
    createRoot(document.querySelector("main")).render(<StrictMode><Bell /><Notifications /></StrictMode>);`;
  const stdin = { contents, loader: "jsx", resolveDir: root };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    format: "esm",
    jsx: "automatic",
    external: ["/notify/*"],
    write: false,
  });
  return outputFiles[0].text;
}

test("the manual's React example runs, with the bell and its own list in step", async () => {
  const ann = await site.visitor();
  const script = await example();
  site.gateway.routes.set("/notify", site.nodes.one.port);
  site.gateway.files.set("/app.js", () => script).set("/api/belfry-token", () => ann.issue().trim());
  const { page } = await ann.tab();
  await ann.send("Order shipped");
  await page.evaluate(() => import("/app.js").then(() => {}));

  await page.getByRole("button", { name: "Notifications, 1 unread" }).waitFor();
  await page.getByRole("button", { name: "Order shipped" }).click();
  await page.getByRole("heading", { name: "0 unread" }).waitFor();
  await page.getByRole("button", { name: "Notifications", exact: true }).waitFor();
  await eventually(async () => (await ann.inbox()).unread, 0);
});
