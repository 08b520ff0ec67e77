import type { Quat, Vec3 } from "./checks.js";

/** `a + b × factor`. */
export function step(a: Vec3, b: Vec3, factor: number): Vec3 {
  return [a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor];
}

export function dot(a: Vec3, b: Vec3): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function cross(a: Vec3, b: Vec3): Vec3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function scaled(a: Vec3, factor: number): Vec3 {
  return step([0, 0, 0], a, factor);
}

/** A unit vector at right angles to two others, which may be parallel. */
export function across(a: Vec3, b: Vec3): Vec3 {
  const normal = cross(a, b);
  const length = Math.hypot(...normal);
  return length > 1e-9 ? scaled(normal, 1 / length) : across(a, Math.abs(a[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0]);
}

/** The shortest turn from one unit vector to another. */
export function rotationBetween(from: Vec3, to: Vec3): Quat {
  const half = Math.acos(Math.min(Math.max(dot(from, to), -1), 1)) / 2;
  return [...scaled(across(from, to), Math.sin(half)), Math.cos(half)];
}
