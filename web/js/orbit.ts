/** Orbiting by mouse, touch and keys. */

import type { Camera } from "./camera.js";
import type { Vec2 } from "./checks.js";

/** Of one notch of a wheel, or one key. */
const ZOOM = 0.88;
const KEY_DRAG = 1 / 24;
const ARROWS: Partial<Record<string, Vec2>> = {
  ArrowLeft: [KEY_DRAG, 0],
  ArrowRight: [-KEY_DRAG, 0],
  ArrowUp: [0, KEY_DRAG],
  ArrowDown: [0, -KEY_DRAG],
};
const ZOOM_KEYS: Partial<Record<string, number>> = { "+": ZOOM, "=": ZOOM, "-": 1 / ZOOM };

/**
 * A drag or the arrow keys turn. With the right button, with Shift or with two fingers, they slide. A wheel, a pinch, plus
 * and minus zoom. It lasts until `signal` is aborted.
 */
export function orbit(
  canvas: HTMLElement,
  steer: (change: (camera: Camera) => Camera) => void,
  signal: AbortSignal,
): void {
  const pointers = new Map<number, Vec2>();
  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    listen: (event: HTMLElementEventMap[Type]) => void,
  ): void => {
    canvas.addEventListener(type, listen, { signal, passive: false });
  };
  canvas.style.touchAction = "none";
  canvas.tabIndex = 0;

  on("pointerdown", (event) => {
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
  });
  on("pointermove", (event) => {
    const from = pointers.get(event.pointerId);
    if (!from) return;
    const to: Vec2 = [event.clientX, event.clientY];
    pointers.set(event.pointerId, to);
    // Two fingers slide by the way of their middle.
    const pixels = Math.max(canvas.clientHeight, 1) * pointers.size;
    const drag: Vec2 = [(to[0] - from[0]) / pixels, (to[1] - from[1]) / pixels];
    const other = [...pointers.values()].find((place) => place !== to);
    if (other) {
      const gap = ([x, y]: Vec2): number => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
      steer((camera) => camera.panned(drag).zoomed(gap(from) / gap(to)));
    } else {
      steer((camera) => (event.shiftKey || event.buttons > 1 ? camera.panned(drag) : camera.rotated(drag)));
    }
  });
  for (const type of ["pointerup", "pointercancel"] as const) on(type, (event) => pointers.delete(event.pointerId));
  on("contextmenu", (event) => {
    event.preventDefault();
  });
  on("wheel", (event) => {
    event.preventDefault();
    // A trackpad's pinch comes as a wheel with Ctrl, in small steps.
    const perNotch = event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL ? 3 : event.ctrlKey ? 15 : 100;
    const notches = Math.min(Math.max(-event.deltaY / perNotch, -10), 10);
    steer((camera) => camera.zoomed(ZOOM ** notches));
  });
  on("keydown", (event) => {
    const [drag, zoom] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (drag) steer((camera) => (event.shiftKey ? camera.panned(drag) : camera.rotated(drag)));
    if (zoom) steer((camera) => camera.zoomed(zoom));
    if (drag ?? zoom) event.preventDefault();
  });
}
