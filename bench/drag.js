// The time from a move of the pointer to the charts that answer it.

import assert from "node:assert/strict";
import { REPLY, REQUEST } from "../scripts/protocol.js";
import { quantile, rounded } from "./figure.js";
import { addProbe, open, probeOf } from "./probe.js";

/** @import { Figure, Page, Site } from "./figure.js" */
/** @typedef {import("@playwright/test").CDPSession} Devtools */

/** Not quite a frame, so that inputs fall in every part of one. */
const INPUT_MS = 16;
/** A visitor reads before reaching for the line, while the browser finishes starting. */
const READING_MS = 2000;
const DRAG_MS = 3000;
/** Each figure is the middle one of this many drags, so that one slow spell of the machine decides nothing. */
const DRAGS = 3;
const MOST_MS = 20;
const GESTURES = [
  { name: "dragging the budget line", view: "design", card: "frontier" },
  { name: "dragging it across four devices' frontiers", view: "hardware", card: "devices" },
  { name: "dragging the least speed of a pick", view: "pick", card: "quality" },
  { name: "dragging the least speed of a chat's design", view: "design&workload=chat", card: "frontier" },
  { name: "dragging a chat's least speed across four devices", view: "hardware&workload=chat", card: "devices" },
  // Nothing on the page drags the request, so this shows what a slider for it would cost.
  { name: "a new prompt length, and so a new search, every frame", view: "design", card: "frontier", retypes: "prompt" },
];

/**
 * Like a hand, this keeps its pace whether or not the page does.
 * @param {(count: number) => Promise<unknown>} step
 */
async function steadily(step) {
  const start = performance.now();
  const steps = [];
  for (let count = 0; count * INPUT_MS < DRAG_MS; count++) {
    steps.push(step(count));
    await new Promise((next) => setTimeout(next, start + (count + 1) * INPUT_MS - performance.now()));
  }
  await Promise.all(steps);
}

/**
 * Drags to and fro from a point. Playwright's own mouse takes a tenth of a core, which the page would have to share.
 * @param {Page} page
 * @param {Devtools} devtools
 * @param {{ x: number, y: number }} from
 */
async function pull(page, devtools, { x, y }) {
  const held = /** @type {const} */ ({ type: "mouseMoved", button: "left", buttons: 1, y });
  const across = (/** @type {number} */ count) => x + 124 - 3 * Math.abs((count % 80) - 40);
  await page.mouse.down();
  await steadily((count) => devtools.send("Input.dispatchMouseEvent", { ...held, x: across(count) }));
  await page.mouse.up();
}

/**
 * Times a gesture that starts at a point, several times over.
 * @param {Page} page
 * @param {{ x: number, y: number }} from
 * @param {() => Promise<unknown>} gesture
 * @param {() => Promise<unknown>} [undo]
 */
async function timed(page, { x, y }, gesture, undo) {
  const probe = await probeOf(page);
  /** @type {{ median: number, high: number, longTasks: number }[]} */
  const drags = [];
  while (drags.length < DRAGS) {
    await page.mouse.move(x, y);
    await page.waitForTimeout(READING_MS);
    await probe.evaluate((probe) => void Object.assign(probe, { latencies: [], longTasks: [] }));
    await gesture();
    const { latencies, longTasks } = await probe.evaluate(({ latencies, longTasks }) => ({ latencies, longTasks }));
    assert.ok(latencies.length > (0.9 * DRAG_MS) / INPUT_MS, `only ${latencies.length} inputs were answered`);
    drags.push({ median: quantile(latencies, 0.5), high: quantile(latencies, 0.95), longTasks: longTasks.length });
    await undo?.();
  }
  const middle = (/** @type {keyof (typeof drags)[0]} */ figure) => quantile(drags.map((it) => it[figure]), 0.5);
  const result = `95th percentile ${rounded(middle("high"))} ms, median ${rounded(middle("median"))} ms`;
  return { result, high: middle("high"), longTasks: middle("longTasks") };
}

/**
 * Runs in an empty page, and does the least that answers a drag: it asks a worker, and draws one line.
 * @param {{ REQUEST: typeof REQUEST, REPLY: typeof REPLY }} protocol
 */
function answerWithoutRafter({ REQUEST, REPLY }) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 830, height: 390 });
  const context = /** @type {CanvasRenderingContext2D} */ (document.body.appendChild(canvas).getContext("2d", { alpha: false }));
  const worker = new Worker(URL.createObjectURL(new Blob([`onmessage = () => postMessage([${REPLY.screen}])`])));
  let x = 0;
  const move = (/** @type {Event} */ event) => {
    const { buttons, clientX } = /** @type {PointerEvent} */ (event);
    if (buttons && clientX !== x) worker.postMessage({ request: [REQUEST.sketch] });
    x = clientX;
  };
  for (const type of ["pointerrawupdate", "pointermove"]) addEventListener(type, move);
  worker.onmessage = () =>
    requestAnimationFrame(() => {
      context.clearRect(0, 0, canvas.width, canvas.height);
      context.fillStyle = "white";
      context.fillRect(x, 0, 2, canvas.height);
    });
}

/**
 * What the browser and the machine take by themselves, which no page can beat.
 * @param {Page} page
 * @param {Site} site
 * @param {Devtools} devtools
 * @returns {Promise<Figure>}
 */
async function floor(page, site, devtools) {
  const [address, from] = [`${site.url}empty`, { x: 300, y: 200 }];
  await page.route(address, (route) => route.fulfill({ contentType: "text/html", body: "<body>" }));
  await page.goto(address);
  await page.evaluate(answerWithoutRafter, { REQUEST, REPLY });
  const { result } = await timed(page, from, () => pull(page, devtools, from));
  return { measure: "input to one repainted line, in an empty page whose worker does no work", result };
}

/**
 * @param {Page} page
 * @param {Site} site
 * @returns {AsyncGenerator<Figure>}
 */
export async function* drag(page, site) {
  await addProbe(page);
  const devtools = await page.context().newCDPSession(page);
  yield await floor(page, site, devtools);
  for (const { name, view, card, retypes } of GESTURES) {
    const { rafter } = await open(page, site, view, retypes && "settings");
    const from = await rafter.chart(card).budgetLine();
    const retype = (/** @type {number} */ count) =>
      devtools.send("Runtime.evaluate", { expression: `probe.type("${retypes}", ${700 + count})` });
    const gesture = () => (retypes ? steadily(retype) : pull(page, devtools, from)).then(() => rafter.settled());
    // Back puts the line where the next drag expects it.
    const { result, high, longTasks } = await timed(page, from, gesture, () => page.goBack().then(() => rafter.settled()));
    yield {
      measure: `input to repainted charts, ${name}`,
      result,
      ...(!retypes && { target: `≤ ${MOST_MS} ms`, met: high <= MOST_MS }),
    };
    yield {
      measure: "the same, main-thread tasks over 50 ms",
      result: String(longTasks),
      ...(!retypes && { target: "0", met: longTasks === 0 }),
    };
  }
}
