import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Gateway } from "../browser/harness/gateway.js";
import { run, startChromium, startRedis } from "../browser/harness/programs.js";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
export const DIST = join(ROOT, "dist");

/** A directory outside the checkout, which goes when the test ends. */
export async function scratch(t) {
  const dir = await mkdtemp(join(tmpdir(), "belfry-dist-"));
  t.after(() => rm(dir, { recursive: true, force: true }));
  return dir;
}

/** Runs a command in a directory, and gives its output. */
export async function sh(cwd, [command, ...args], env = {}) {
  const { stdout } = await promisify(execFile)(command, args, { cwd, env: { ...process.env, ...env } }).catch((error) =>
    assert.fail(error.message + error.stdout),
  );
  return stdout.trim();
}

/** The name of the one file in dist/ that ends so. */
export async function released(ending) {
  const names = (await readdir(DIST).catch(() => [])).filter((name) => name.endsWith(ending));
  assert.equal(names.length, 1, `dist/ needs one *${ending}: run make dist`);
  return names[0];
}

/** Unpacks this machine's archive, and gives its folder. */
export async function unpack(t) {
  const dir = await scratch(t);
  const platform = (await sh(dir, ["go", "env", "GOHOSTOS", "GOHOSTARCH"])).replace("\n", "_");
  const name = await released(`${platform}.tar.gz`);
  await sh(dir, ["tar", "-xzf", join(DIST, name)]);
  return join(dir, name.replace(".tar.gz", ""));
}

/** Runs a binary behind an application's server, which has Belfry at /notify and Ann's token at /token. */
export async function serve(t, binary) {
  process.chdir(tmpdir());
  const [redis, gateway, chromium] = await Promise.all([startRedis(), new Gateway().start(), startChromium()]);
  t.after(() => Promise.all([chromium.close(), gateway.stop(), redis.stop()]));
  const env = {
    BELFRY_ADDR: "127.0.0.1:0",
    BELFRY_DRAIN: "0",
    BELFRY_REDIS_URL: redis.url,
    BELFRY_API_KEY: randomBytes(24).toString("hex"),
    BELFRY_JWT_SECRET: randomBytes(24).toString("hex"),
  };
  const node = await run(binary, ["serve"], /msg=listening addr=\S+:(\d+)\s/, env);
  t.after(node.stop);
  const token = await sh(".", [binary, "token", "ann"], env);
  gateway.routes.set("/notify", Number(node.match[1]));
  gateway.files.set("/token", () => token);

  const send = async (notification) => {
    const response = await fetch(`${gateway.url}/notify/v1/notifications`, {
      method: "POST",
      headers: { Authorization: `Bearer ${env.BELFRY_API_KEY}` },
      body: JSON.stringify({ user: "ann", ...notification }),
    });
    assert.equal(response.status, 202);
    return response.json();
  };
  return { gateway, send, page: await chromium.newPage() };
}
