/** The program's demo: a Rust world and renderer, on the page's thread. */

import init, { Demo } from "proscenium-demo";

import { messageOf } from "../js/checks.js";
import { find } from "./dom.js";

const LONGEST_STEP = 0.1;

export function startDemo(): void {
  const status = find("#demo-status", HTMLElement);
  status.textContent = "Setting the stage…";
  run(find("#demo canvas", HTMLCanvasElement), status).catch((error: unknown) => {
    status.textContent = `The demo cannot run: ${messageOf(error)}`;
  });
}

async function run(canvas: HTMLCanvasElement, status: HTMLElement): Promise<void> {
  await init({ module_or_path: "demo.wasm" });
  const demo = await Demo.start(canvas);
  // The demo takes no call while a frame is awaited, so input is gathered for the next.
  let input = { right: 0, down: 0, notches: 0 };
  canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
    if (buttons === 0) return;
    input.right += movementX / canvas.clientHeight;
    input.down += movementY / canvas.clientHeight;
  });
  canvas.addEventListener("wheel", ({ deltaY }) => (input.notches -= Math.sign(deltaY)), { passive: true });

  for (let last = performance.now(); ;) {
    const now = await new Promise(requestAnimationFrame);
    const seconds = Math.min(Math.max(now - last, 0) / 1000, LONGEST_STEP);
    last = now;
    if (canvas.clientWidth === 0) continue;
    demo.steer(input.right, input.down, input.notches);
    input = { right: 0, down: 0, notches: 0 };
    await demo.frame(seconds, canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio);
    status.textContent = "";
  }
}
