import assert from "node:assert/strict";
import { test } from "node:test";
import { KEPT, Samples } from "../../static/console/samples.js";

/** A node with one connection, whose counters all stand at `count`. */
const node = (name, count, firing_lag = 0) => ({
  node: name,
  connections: 1,
  users: 1,
  sends: count,
  deliveries: count,
  firings: count,
  firing_lag,
});

function figures(figure, ...turns) {
  const samples = new Samples();
  turns.forEach((nodes, turn) => samples.add(turn * 2000, nodes));
  return samples.all.map((sample) => sample[figure]);
}

test("a node that joins, leaves or misses a turn makes no spike in a rate", () => {
  const turns = [
    [node("a", 1000)],
    [node("a", 1010), node("b", 5000)],
    [node("a", 1020)],
    [node("a", 1030), node("b", 5040)],
    [node("b", 5060)],
  ];
  assert.deepEqual(figures("deliveries", ...turns), [undefined, 5, 5, 15, 10]);
  assert.deepEqual(figures("connections", ...turns), [1, 2, 1, 2, 1]);
});

test("an outage is a hole, and the rate after it is over the whole time", () => {
  assert.deepEqual(figures("sends", [node("a", 0)], undefined, [node("a", 40)]), [undefined, undefined, 10]);
});

test("lag is the mean over the new firings of all nodes, and unknown without any", () => {
  const later = [node("a", 11, 104), node("b", 3, 4)];
  assert.deepEqual(figures("lag", [node("a", 10, 100), node("b", 0)], later, later), [undefined, 2, undefined]);
});

test("history is bounded", () => {
  assert.equal(figures("sends", ...Array(1000).fill([node("a", 0)])).length, KEPT / 2000 + 1);
});
