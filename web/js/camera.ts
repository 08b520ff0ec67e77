import { direction, noOthers, positive, size, type Vec2, vec3, type Vec3 } from "./checks.js";
import { across, cross, dot, scaled, step } from "./vectors.js";

export interface CameraSettings {
  eye: Vec3;
  target: Vec3;
  /** +Y by default. */
  up?: Vec3;
  /** From the top to the bottom of the picture, in degrees: 45 by default. */
  fov?: number;
  /** In pixels: 640 × 480 by default. A canvas has its own. */
  size?: Vec2;
  /** It sees from this far on: 1 cm by default. */
  near?: number;
}

/** Short of the poles, where there would be no up. */
const LEAST_TILT = 1e-3;

/** A camera never changes: each method returns another. Drags are measured in view heights, right and down. */
export class Camera implements Required<CameraSettings> {
  readonly eye: Vec3;
  readonly target: Vec3;
  readonly up: Vec3;
  readonly fov: number;
  readonly size: Vec2;
  readonly near: number;

  private constructor({ eye, target, up, fov, size: pixels, near, ...rest }: CameraSettings) {
    noOthers(rest);
    this.eye = vec3("eye", eye);
    this.target = vec3("target", target);
    this.up = direction("up", up ?? [0, 1, 0]);
    this.fov = positive("fov", fov ?? 45);
    this.size = size("size", pixels ?? [640, 480]);
    this.near = positive("near", near ?? 0.01);
    if (this.fov >= 180) throw new RangeError("fov must be below 180 degrees");
    if (this.#distance() === 0) throw new RangeError("eye and target must differ");
    Object.freeze(this);
  }

  static lookAt(settings: CameraSettings): Camera {
    return new Camera(settings);
  }

  /** With some settings changed. */
  with(changes: Partial<CameraSettings>): Camera {
    const { eye, target, up, fov, size, near } = this;
    return new Camera({ eye, target, up, fov, size, near, ...changes });
  }

  /** Circles the target as if the scene were dragged: one view height is a whole turn. */
  rotated([right, down]: Vec2): Camera {
    const { back, sideways } = this.#axes();
    const [turn, tilt] = [-right * 2 * Math.PI, Math.acos(Math.min(Math.max(dot(back, this.up), -1), 1))];
    const newTilt = Math.min(Math.max(tilt - down * 2 * Math.PI, LEAST_TILT), Math.PI - LEAST_TILT);
    const level = step(scaled(cross(sideways, this.up), Math.cos(turn)), sideways, Math.sin(turn));
    const newBack = step(scaled(level, Math.sin(newTilt)), this.up, Math.cos(newTilt));
    return this.with({ eye: step(this.target, newBack, this.#distance()) });
  }

  /** Slides so that the target follows the drag. */
  panned([right, down]: Vec2): Camera {
    const { back, sideways } = this.#axes();
    const height = 2 * this.#distance() * Math.tan((this.fov * Math.PI) / 360);
    const shift = step(scaled(sideways, -right), cross(back, sideways), down);
    return this.with({ eye: step(this.eye, shift, height), target: step(this.target, shift, height) });
  }

  /** With its distance from the target multiplied by this. */
  zoomed(factor: number): Camera {
    const distance = Math.min(Math.max(this.#distance() * positive("factor", factor), 1e-6), 1e8);
    const near = (this.near * distance) / this.#distance();
    return this.with({ eye: step(this.target, this.#axes().back, distance), near });
  }

  #distance(): number {
    return Math.hypot(...step(this.eye, this.target, -1));
  }

  #axes(): { back: Vec3; sideways: Vec3 } {
    const back = scaled(step(this.eye, this.target, -1), 1 / this.#distance());
    return { back, sideways: across(this.up, back) };
  }
}
