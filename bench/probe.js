// A probe in the page, which times each input until the frame that paints its answer.

import { REPLY, REQUEST } from "../scripts/protocol.js";
import { Rafter } from "../tests/e2e/rafter.js";

/** @import { Page, Site } from "./figure.js" */
/** @typedef {{ latencies: number[], longTasks: number[], answered: () => void }} Timings */
/** @typedef {Timings & { type: (key: string, value: number) => HTMLInputElement }} Probe */

/**
 * Runs in the page. An input is done when the frame after its answer has been painted; inputs that
 * arrive while the worker is busy wait for the next request, and that wait counts.
 * @param {{ REQUEST: typeof REQUEST, REPLY: typeof REPLY }} protocol
 */
function installProbe({ REQUEST, REPLY }) {
  /** @type {Probe} */
  const probe = {
    latencies: [],
    longTasks: [],
    answered() {},
    type(key, value) {
      const input = /** @type {HTMLInputElement} */ (document.querySelector(`[data-key="${key}"] input`));
      input.value = String(value);
      input.dispatchEvent(new Event("input", { bubbles: true }));
      return input;
    },
  };
  Object.assign(globalThis, { probe });
  /** @type {number[]} */
  const waiting = [];
  let lastMove = 0;
  const moved = (/** @type {Event} */ event) => {
    // Moves that the browser merged into one event each count, from their own time.
    for (const move of /** @type {PointerEvent} */ (event).getCoalescedEvents()) {
      if (move.buttons && move.timeStamp > lastMove) waiting.push((lastMove = move.timeStamp));
    }
  };
  // Each move comes as both events, in either order, and the page answers whichever is first.
  for (const type of ["pointerrawupdate", "pointermove"]) addEventListener(type, moved, true);
  addEventListener("input", (event) => waiting.push(event.timeStamp), true);
  new PerformanceObserver((list) => {
    probe.longTasks.push(...list.getEntries().map((task) => task.duration));
  }).observe({ type: "longtask" });

  let unanswered = 0;
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (/** @type {{ request?: Uint8Array }} */ message) {
    if (message.request?.[0] === REQUEST.screen || message.request?.[0] === REQUEST.sketch) {
      const inputs = waiting.splice(0);
      unanswered++;
      const painted = () => probe.latencies.push(...inputs.map((at) => performance.now() - at));
      const listener = (/** @type {MessageEvent} */ { data }) => {
        if (data[0] !== REPLY.screen) return;
        this.removeEventListener("message", listener);
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => (painted(), port1.close());
        requestAnimationFrame(() => port2.postMessage(null));
        // By now the page has sent any request that was waiting, and that one holds the last input.
        if (--unanswered === 0) probe.answered();
      };
      this.addEventListener("message", listener);
    }
    postMessage.call(this, message);
  };
}

/**
 * Puts the probe into every document that this tab opens from now on.
 * @param {Page} page
 */
export const addProbe = (page) => page.addInitScript(installProbe, { REQUEST, REPLY });

/**
 * @param {Page} page
 * @returns {Promise<import("@playwright/test").JSHandle<Probe>>}
 */
export const probeOf = (page) => page.evaluateHandle("probe");

/**
 * @param {Page} page
 * @param {Site} site
 */
export async function open(page, site, view = "design", unfolded = "") {
  const rafter = new Rafter(page);
  await rafter.open(`${site.url}#view=${view}${unfolded && `&open=${unfolded}`}`);
  return { rafter, probe: await probeOf(page) };
}
