// Sends jobs through BullMQ and prints the milliseconds from the first add to
// the last completion. The producer and the worker each have a thread.
import { once } from "node:events";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { isMainThread, parentPort, Worker as Thread } from "node:worker_threads";
import { Queue, Worker } from "bullmq";

/** @type {{url: string, jobs: number, concurrency: number, dataSize: number, senders: number, perRequest: number}} */
const settings = JSON.parse(process.argv[2]);
const connection = { url: settings.url };
const patience = 120_000;

/** Adds the jobs once the worker is ready, and ends the process when it is done. */
async function produce() {
  setTimeout(() => {
    throw new Error("some jobs were never completed");
  }, patience);
  const thread = new Thread(import.meta.filename, { argv: process.argv.slice(2) });
  const queue = new Queue("work", { connection, defaultJobOptions: { removeOnComplete: true } });
  await Promise.all([once(thread, "message"), queue.waitUntilReady()]);

  const text = "x".repeat(settings.dataSize - '{"serial":10000,"text":""}'.length);
  let serial = 0;
  const send = async () => {
    while (serial < settings.jobs) {
      const length = Math.min(settings.perRequest, settings.jobs - serial);
      await queue.addBulk(Array.from({ length }, () => ({ name: "job", data: { serial: serial++, text } })));
    }
  };
  const began = performance.now();
  await Promise.all([once(thread, "message"), ...Array.from({ length: settings.senders }, send)]);
  process.stdout.write(`${performance.now() - began}\n`, () => process.exit());
}

/** Reports when it is ready, and again when it has completed each job once. */
async function work() {
  /** @type {Set<number>} */
  const completed = new Set();
  const worker = new Worker("work", async () => {}, { connection, concurrency: settings.concurrency });
  worker.on("completed", (job) => {
    if (completed.has(job.data.serial)) throw new Error(`job ${job.data.serial} came twice`);
    if (completed.add(job.data.serial).size === settings.jobs) parentPort?.postMessage("done");
  });
  worker.on("error", (error) => {
    throw error;
  });
  await worker.waitUntilReady();
  parentPort?.postMessage("ready");
}

await (isMainThread ? produce() : work());
