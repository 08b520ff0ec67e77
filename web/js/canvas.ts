/** A canvas's size in the screen's own pixels. */

import type { Vec2 } from "./checks.js";

/** What every WebGPU device can draw. */
const LONGEST_SIDE = 8192;

export function pixelSize(canvas: HTMLCanvasElement, exact?: ResizeObserverSize): Vec2 {
  const nominal = [canvas.clientWidth, canvas.clientHeight].map((side) => side * devicePixelRatio);
  // Only the browser knows how it rounds. But under an emulated ratio, it gives CSS pixels.
  const sides =
    exact && Math.abs(exact.inlineSize - nominal[0]) <= devicePixelRatio + 1
      ? [exact.inlineSize, exact.blockSize]
      : nominal;
  const shrink = Math.min(LONGEST_SIDE / Math.max(...sides), 1);
  return [Math.round(sides[0] * shrink), Math.round(sides[1] * shrink)];
}

/** Calls back when the canvas's box or the pixel ratio changes, until `signal` is aborted. */
export function watchSize(canvas: HTMLCanvasElement, resized: (size: Vec2) => void, signal: AbortSignal): void {
  // A canvas with no size from CSS would else grow with its own pixels, without end.
  canvas.style.contain = "size";
  canvas.style.containIntrinsicSize = `${String(canvas.width)}px ${String(canvas.height)}px`;
  const observer = new ResizeObserver(([entry]) => {
    // Safari has no such size.
    resized(pixelSize(canvas, (entry.devicePixelContentBoxSize as ResizeObserverSize[] | undefined)?.[0]));
  });
  const watch = (): void => {
    observer.disconnect();
    observer.observe(canvas);
    matchMedia(`(resolution: ${String(devicePixelRatio)}dppx)`).addEventListener("change", watch, {
      once: true,
      signal,
    });
  };
  watch();
  signal.addEventListener("abort", () => {
    observer.disconnect();
  });
}
