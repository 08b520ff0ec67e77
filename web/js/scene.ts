import { Batches } from "./batch.js";
import { Camera } from "./camera.js";
import { pixelSize, watchSize } from "./canvas.js";
import { Channel, type LoadOptions } from "./channel.js";
import * as check from "./checks.js";
import type { Color, Vec2, Vec3 } from "./checks.js";
import { Contents } from "./contents.js";
import { Environment, Model, originOf, type Source } from "./files.js";
import type { Threading } from "./link.js";
import { Shader } from "./materials.js";
import type { Mesh } from "./mesh.js";
import { Group, type SceneObject } from "./objects.js";
import { orbit } from "./orbit.js";
import { viewNumbers, type ViewSettings } from "./settings.js";
import { rotationBetween } from "./vectors.js";

export type Background = Color | "environment" | "transparent";

export interface SceneOptions extends ViewSettings {
  /** Where the scene is shown, from its `camera`. It is handed to the renderer for good, and follows its CSS size. */
  canvas?: HTMLCanvasElement;
  /** Whether the mouse, touch and keys move that camera. */
  orbit?: boolean;
  /** Where the renderer runs: in a worker, which is the default, or on the page's thread. */
  threading?: Threading;
  environment?: boolean;
  background?: Background;
  up?: Vec3;
}

/** Each is in rows from top to bottom. All but the colour are taken at the pixel's centre, and are 0 where nothing is. */
export interface Outputs {
  /** sRGB with straight alpha, as `ImageData` takes it. */
  color: Uint8ClampedArray<ArrayBuffer>;
  /** Metres along the camera's axis. */
  depth: Float32Array;
  id: Uint32Array;
  classId: Uint32Array;
  /** Three numbers for each pixel, in the world. */
  normal: Float32Array;
  /** Two for each pixel: how far it has moved, right and down, since the render before. */
  flow: Float32Array;
}

const OUTPUTS = ["color", "depth", "id", "classId", "normal", "flow"];

/** What a pixel shows. */
export interface Hit {
  object: SceneObject;
  /** For a model, the index of its node. */
  node: number | null;
  /** That node's. It comes from the file, so show it as text. */
  name: string;
  /** The number of the instance, point or segment, if the thing has any. */
  index: number | null;
  /** In the world. */
  position: Vec3;
}

/**
 * Things to look at, with a renderer of its own. No call waits for that: changes go to it as one packet a frame, and its
 * canvas is drawn only when something has changed.
 *
 * A mistake that only the renderer finds, as in a shader, rejects the call that sent it, such as `flush`. If none did, it is
 * an `error` event, as is a renderer that cannot go on. What had to be skipped is a `warning` event. Both are `ErrorEvent`s,
 * which go to the console unless they are cancelled.
 */
export class Scene extends Contents {
  /** @internal */
  protected readonly batches: Batches;
  readonly #channel: Channel;
  readonly #lifetime = new AbortController();
  /** In pixels; `undefined` with no canvas. */
  #canvasSize: Vec2 | undefined;
  #camera: Camera | undefined;
  #time = 0;
  #unsentSeconds = 0;
  #environment: Environment | boolean = false;
  #background: Background = [0, 0, 0];
  #up: Vec3 = [0, 1, 0];
  #takesUp = true;
  #effects: readonly Shader[] = [];
  readonly #handle = new WeakRef(this);

  constructor(options: SceneOptions = {}) {
    super();
    const { canvas, orbit: orbits, threading = "threaded", environment, background, up, ...settings } = options;
    check.choice("threading", threading, ["threaded", "inline"]);
    const { signal } = this.#lifetime;
    if (canvas) {
      watchSize(
        canvas,
        (size) => {
          this.#resize(size);
        },
        signal,
      );
      this.#canvasSize = pixelSize(canvas);
      if (orbits)
        orbit(
          canvas,
          (change) => {
            if (this.camera && !this.isClosed) this.camera = change(this.camera);
          },
          signal,
        );
    }
    this.#channel = new Channel(
      {
        finishPacket: (packet, hasChanges) => this.#finishPacket(this.batches.writeColumns(packet), hasChanges),
        report: (type, message) => {
          this.#report(type, message);
        },
      },
      threading,
      canvas?.transferControlToOffscreen(),
    );
    this.batches = new Batches(this.#channel, () => {
      this.#settleClock();
    });
    try {
      this.environment = environment ?? true;
      this.background = background ?? this.#background;
      if (up) this.up = up;
      this.configure(settings);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** What the canvas shows. It has the canvas's size, whichever it was given with. Nothing is drawn until there is one. */
  get camera(): Camera | undefined {
    const size = this.#canvasSize;
    return size && size[0] * size[1] > 0 ? this.#camera?.with({ size }) : this.#camera;
  }

  set camera(camera: Camera | undefined) {
    if (camera !== undefined && !(camera instanceof Camera)) throw new TypeError("camera must be a Camera");
    this.#channel.edit();
    this.#camera = camera;
  }

  /** Changes the look of every picture. */
  configure(settings: ViewSettings): void {
    this.#configure(settings);
  }

  #configure(settings: object): void {
    this.#channel.edit().command({ configure: viewNumbers(settings) });
  }

  /** The light from all around: one that has been loaded, `true` for a studio, or `false`. */
  get environment(): Environment | boolean {
    return this.#environment;
  }

  set environment(environment: Environment | boolean) {
    const lighting =
      typeof environment === "boolean"
        ? ["none", "studio"][Number(environment)]
        : {
            loaded: check
              .instance("environment", environment, Environment, "boolean or an Environment")
              .idIn(this.#channel),
          };
    const packet = this.#channel.edit();
    // The renderer computes and filters a studio anew each time that it is asked for one.
    if (environment !== this.#environment) packet.command({ environment: lighting });
    this.#environment = environment;
  }

  /** Reads an equirectangular Radiance (.hdr) picture, for `environment`. */
  async loadEnvironment(source: Source, options: LoadOptions = {}): Promise<Environment> {
    const id = this.#channel.newAssetId();
    return new Environment(this.#channel, id, await this.#channel.load(id, "environment", originOf(source), options));
  }

  /** What shows where nothing is. It is black at first. */
  get background(): Background {
    return this.#background;
  }

  set background(background: Background) {
    this.#configure({ background });
    this.#background = background;
  }

  /** Where the environment has its top. It is +Y, unless the first thing to be added is a model, whose own it then takes. */
  get up(): Vec3 {
    return this.#up;
  }

  set up(up: Vec3) {
    const unit = check.direction("up", up);
    this.#configure({ environmentRotation: rotationBetween([0, 1, 0], unit) });
    [this.#up, this.#takesUp] = [unit, false];
  }

  /** @internal */
  protected adding(thing: Mesh | Model): void {
    if (this.#takesUp) this.up = thing instanceof Model ? thing.up : this.#up;
  }

  /** Post effects, in their order. */
  get effects(): readonly Shader[] {
    return this.#effects;
  }

  set effects(effects: readonly Shader[]) {
    const ids = effects.map((shader) => check.instance("an effect", shader, Shader, "Shader").idIn(this.#channel));
    this.#channel.edit().command({ effects: ids });
    for (const shader of this.#effects) shader.users.delete(this.#handle);
    for (const shader of effects) shader.users.add(this.#handle);
    this.#effects = Object.freeze([...effects]);
  }

  /** @internal */
  shaderChanged(): void {
    if (!this.isClosed) this.effects = this.#effects;
  }

  /** The clock of its clips and shaders, in seconds. */
  get time(): number {
    return this.#time;
  }

  /** Moves the clock on. Nothing else does. */
  advance(seconds: number): void {
    if (check.finite("seconds", seconds) < 0) throw new RangeError("seconds must not be negative");
    this.#channel.edit();
    this.#time += seconds;
    this.#unsentSeconds += seconds;
  }

  /** Time that has passed must not count for a clip that starts now. */
  #settleClock(): void {
    if (this.#unsentSeconds > 0) this.#channel.edit().command({ advance: this.#unsentSeconds });
    this.#unsentSeconds = 0;
  }

  /** Draws a camera's picture into arrays. It shows every change that was made before the call, and none after. */
  async render<Name extends keyof Outputs = "color">(
    camera: Camera,
    outputs?: readonly Name[],
  ): Promise<Pick<Outputs, Name>> {
    if (!(camera instanceof Camera)) throw new TypeError("camera must be a Camera");
    const names = (outputs ?? ["color"]).map((name) => OUTPUTS[check.choice("output", name, OUTPUTS)]);
    return (await this.#channel.ask({ render: [camera, names] })) as Outputs;
  }

  /** What a camera sees at a pixel, counted from the top left. With `seeThrough` off, glass and the like do not count. */
  async pick(camera: Camera, pixel: Vec2, { seeThrough = true }: { seeThrough?: boolean } = {}): Promise<Hit | null> {
    if (!(camera instanceof Camera)) throw new TypeError("camera must be a Camera");
    const place = Array.from(check.numbers("pixel", pixel, 2), Math.floor);
    if (place.some((at, axis) => at < 0 || at >= camera.size[axis])) return null;
    const request = { pick: [camera, place, check.flag("seeThrough", seeThrough)] };
    const found = (await this.#channel.ask(request)) as (Omit<Hit, "object"> & { id: number }) | null;
    const batch = found && this.batches.find(found.id);
    if (!batch) return null;
    const { id, ...hit } = found;
    return {
      object: batch.handle instanceof Group ? batch.handle.at(id - batch.firstId) : (batch.handle as SceneObject),
      ...hit,
    };
  }

  /** The least and the greatest corner of the box around all that is shown, or `null` if nothing is. */
  async bounds(): Promise<[Vec3, Vec3] | null> {
    return (await this.#channel.ask("bounds")) as [Vec3, Vec3] | null;
  }

  /** A camera that sees all of it. Its size is by default the canvas's. */
  async framingCamera(size?: Vec2): Promise<Camera> {
    const hasArea = this.#canvasSize?.every((side) => side > 0);
    const lens = Camera.lookAt({
      eye: [0, 0, 1],
      target: [0, 0, 0],
      up: this.#up,
      size: size ?? (hasArea ? this.#canvasSize : undefined),
    });
    return lens.with((await this.#channel.ask({ framing: [lens.size, lens.fov, lens.up] })) as Partial<Camera>);
  }

  /** Sends the changes now, and waits until they are drawn in full. */
  async flush(): Promise<void> {
    // The last frame may still be away, and may lack something.
    this.#channel.edit();
    await this.#channel.ask("flush");
  }

  /** Whether it has been closed, or its renderer has failed. */
  get isClosed(): boolean {
    return this.#channel.failure !== undefined;
  }

  /** Stops the renderer, and frees its memory. */
  close(): void {
    this.#channel.close("the scene is closed");
    this.#lifetime.abort();
  }

  #resize(size: Vec2): void {
    if (this.isClosed || size.every((side, axis) => side === this.#canvasSize?.[axis])) return;
    this.#canvasSize = size;
    this.#channel.edit();
  }

  #finishPacket(columns: unknown, hasChanges: boolean): object {
    const isShown = hasChanges && this.#canvasSize?.every((side) => side > 0);
    const rest = { columns, seconds: this.#unsentSeconds, camera: isShown ? this.camera : undefined };
    this.#unsentSeconds = 0;
    return rest;
  }

  #report(type: "error" | "warning", message: string): void {
    if (this.isClosed) this.#lifetime.abort();
    const isUnheard = this.dispatchEvent(
      new ErrorEvent(type, { message, error: new Error(message), cancelable: true }),
    );
    if (isUnheard) console[type === "error" ? "error" : "warn"](`Proscenium: ${message}`);
  }
}
