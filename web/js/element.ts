/** `<proscenium-view>`: a model in a page. */

import { messageOf, type Vec3 } from "./checks.js";
import type { Model, Source } from "./files.js";
import type { SceneObject } from "./objects.js";
import { type Background, type Hit, Scene } from "./scene.js";
import { Frame } from "./frame.js";

/** The grey of the program's viewer. */
const BACKDROP = "#3c3f44";
/** A press that moves farther than this, in CSS pixels, is a drag and no click. */
const CLICK_PIXELS = 4;
/** After a stall, a clip goes on from where it was. */
const LONGEST_STEP = 0.25;

export interface ProsceniumViewEventMap extends HTMLElementEventMap {
  /** Its model has been drawn. */
  load: Event;
  /** With the message that it also shows. */
  error: ErrorEvent;
  progress: ProgressEvent;
  /** It has been clicked or tapped. */
  pick: CustomEvent<Hit | null>;
}

/** A server that renders pages can import the package, and has no elements. */
const Base = (globalThis as Partial<typeof globalThis>).HTMLElement ?? (Object as unknown as typeof HTMLElement);

/** `docs/web.md` lists its attributes. Each is a property too. */
export class ProsceniumView extends Base {
  static readonly observedAttributes = [
    "src",
    "alt",
    "autoplay",
    "clip",
    "variant",
    "environment",
    "background",
    "exposure",
  ];

  declare src: string | null;
  declare alt: string | null;
  declare clip: string | null;
  declare variant: string | null;
  declare environment: string | null;
  declare background: string | null;
  declare exposure: string | null;
  declare addEventListener: (<Type extends keyof ProsceniumViewEventMap>(
    type: Type,
    listener: (event: ProsceniumViewEventMap[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ) => void) &
    HTMLElement["addEventListener"];

  static {
    for (const name of this.observedAttributes.filter((name) => name !== "autoplay")) {
      Object.defineProperty(this.prototype, name, {
        get(this: Element): string | null {
          return this.getAttribute(name);
        },
        set(this: Element, value: string | null | undefined) {
          if (value === null || value === undefined) this.removeAttribute(name);
          else this.setAttribute(name, value);
        },
      });
    }
  }

  readonly #frame = new Frame(this.attachShadow({ mode: "open" }));
  #scene: Scene | undefined;
  #object: SceneObject | undefined;
  #source: Source | undefined;
  #needsLoad = true;
  /** The attributes' values that the scene has. */
  readonly #followed = new Map<string, string | null>();
  #loading = new AbortController();
  #lighting = new AbortController();
  /** It settles when the environment is in place, or has failed. */
  #lit: Promise<void> = Promise.resolve();
  #isPaused = true;
  #isInSight = true;
  #isPosed = false;
  #clipTime = 0;
  #tick: number | undefined;
  readonly #sight = new IntersectionObserver((entries) => {
    this.#isInSight = entries[entries.length - 1].isIntersecting;
    this.#runClock();
  });

  constructor() {
    super();
    let pressed = [0, 0];
    this.#frame.stage.addEventListener("pointerdown", (event) => (pressed = [event.clientX, event.clientY]));
    this.#frame.stage.addEventListener("click", (event) => {
      if (Math.hypot(event.clientX - pressed[0], event.clientY - pressed[1]) > CLICK_PIXELS) return;
      const announce = (detail: Hit | null): boolean => this.dispatchEvent(new CustomEvent("pick", { detail }));
      this.pick(event.offsetX, event.offsetY).then(announce, () => undefined);
    });
    this.#frame.stage.addEventListener("keydown", (event) => {
      if (event.key === "f" && !event.ctrlKey && !event.metaKey) this.frame().catch(() => undefined);
    });
  }

  get autoplay(): boolean {
    return this.hasAttribute("autoplay");
  }

  set autoplay(autoplay: boolean) {
    this.toggleAttribute("autoplay", autoplay);
  }

  /** Its scene, to add to, configure or move the camera of. Taking the element out of the page closes it. */
  get scene(): Scene {
    return this.#scene && !this.#scene.isClosed ? this.#scene : this.#start();
  }

  /** What it has loaded. */
  get object(): SceneObject | undefined {
    return this.#object;
  }

  /** With the names of its clips and variants. */
  get model(): Model | undefined {
    return this.#object?.model;
  }

  /** Shows files or bytes in place of `src`. It ends with `load` or `error`, too. */
  open(source: Source): void {
    this.#setSource(source);
  }

  #setSource(source: Source | undefined): void {
    [this.#source, this.#needsLoad] = [source, true];
    if (this.isConnected) void this.#load();
  }

  get paused(): boolean {
    return this.#isPaused;
  }

  /** Runs the clock: that of its clip, and of its shaders. */
  play(): void {
    this.#isPaused = false;
    if (!this.#isPosed) this.#pose();
    this.#runClock();
  }

  pause(): void {
    this.#isPaused = true;
    this.#runClock();
  }

  /** Where it is in its clip, in seconds. */
  get currentTime(): number {
    const clips = this.model?.clips ?? [];
    const duration = (clips.find(({ name }) => name === this.clip) ?? clips.at(Number(this.clip) || 0))?.duration;
    return duration && this.#clipTime > duration ? this.#clipTime % duration : this.#clipTime;
  }

  set currentTime(seconds: number) {
    this.#clipTime = seconds;
    this.#pose();
  }

  /** What is at a point, in CSS pixels from its top left corner. */
  async pick(x: number, y: number): Promise<Hit | null> {
    const camera = this.#scene?.camera;
    const { clientWidth, clientHeight } = this.#frame.stage;
    if (!camera || clientWidth * clientHeight === 0) return null;
    return this.scene.pick(camera, [(x * camera.size[0]) / clientWidth, (y * camera.size[1]) / clientHeight]);
  }

  /** Moves the camera to where it sees everything. */
  async frame(): Promise<void> {
    const { scene } = this;
    scene.camera = await scene.framingCamera();
  }

  connectedCallback(): void {
    // A framework may have set properties before the element was defined.
    for (const name of ProsceniumView.observedAttributes.filter((name) => Object.hasOwn(this, name))) {
      const value: unknown = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.#sight.observe(this);
    if (this.#needsLoad) void this.#load();
  }

  disconnectedCallback(): void {
    // One that is only moved keeps its scene.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#sight.disconnect();
      this.#stop();
    });
  }

  attributeChangedCallback(name: string, _: string | null, value: string | null): void {
    if (name === "alt") this.#frame.describe(value);
    if (name === "autoplay") this[value === null ? "pause" : "play"]();
    if (name === "src") this.#setSource(value === null || value === "" ? undefined : value);
    else if (this.#scene && !this.#scene.isClosed && this.#followed.get(name) !== value) this.#follow(name);
  }

  /** Puts an attribute into effect. */
  #follow(name: string): void {
    const { scene, variant, exposure, background } = this;
    this.#followed.set(name, this.getAttribute(name));
    this.#frame.unsay(name);
    try {
      if (name === "variant") this.#object?.chooseVariant(variant === "" ? null : variant);
      if (name === "exposure") scene.configure({ exposure: Number(exposure ?? 1) });
      if (name === "background") scene.background = (background ?? BACKDROP) as Background;
      if (name === "environment") this.#lit = this.#light(scene);
      if (name === "clip") this.currentTime = 0;
    } catch (error) {
      this.#fail(error, name);
    }
  }

  #start(): Scene {
    this.#stop();
    const threading = this.getAttribute("threading") === "inline" ? "inline" : "threaded";
    const scene = new Scene({ canvas: this.#frame.newCanvas(), orbit: true, threading, refractionLayers: 2 });
    this.#scene = scene;
    scene.addEventListener("error", (event) => {
      event.preventDefault();
      if (scene.isClosed) this.#loading.abort();
      this.#fail((event as ErrorEvent).error);
    });
    for (const name of ["exposure", "background", "environment"]) this.#follow(name);
    return scene;
  }

  #stop(): void {
    this.#lighting.abort();
    if (this.#scene) this.#loading.abort();
    this.#scene?.close();
    this.#scene = this.#object = undefined;
    this.#needsLoad = true;
    this.#runClock();
  }

  async #light(scene: Scene): Promise<void> {
    this.#lighting.abort();
    const { signal } = (this.#lighting = new AbortController());
    const source = this.environment ?? "studio";
    try {
      const isBuiltIn = ["studio", "none"].includes(source);
      scene.environment = isBuiltIn ? source === "studio" : await scene.loadEnvironment(source, { signal });
    } catch (error) {
      if (!signal.aborted && !scene.isClosed) this.#fail(error, "environment");
    }
  }

  async #load(): Promise<void> {
    this.#loading.abort();
    this.#frame.unsay("src");
    this.#frame.showProgress(undefined);
    this.#object?.remove();
    this.#object = undefined;
    for (const name of ["clip", "variant"]) this.#frame.unsay(name);
    const source = this.#source;
    if (source === undefined) return;
    const { scene } = this;
    this.#needsLoad = false;
    const { signal } = (this.#loading = new AbortController());
    const onProgress = (loaded: number, total: number): void => {
      this.#frame.showProgress(loaded / total);
      this.dispatchEvent(new ProgressEvent("progress", { lengthComputable: true, loaded, total }));
    };
    try {
      this.#frame.showProgress(0);
      await this.#show(scene, await scene.load(source, { onProgress, signal }), signal);
      this.#frame.showProgress(undefined);
      this.dispatchEvent(new Event("load"));
    } catch (error) {
      if (!signal.aborted && !scene.isClosed) this.#fail(error);
    }
  }

  async #show(scene: Scene, object: SceneObject, signal: AbortSignal): Promise<void> {
    if (signal.aborted) object.remove();
    signal.throwIfAborted();
    [this.#object, this.#isPosed, this.#clipTime] = [object, false, 0];
    for (const warning of object.model?.warnings ?? []) console.warn(`Proscenium: ${warning}`);
    scene.up = object.model?.up ?? scene.up;
    if (this.variant) this.#follow("variant");
    if (this.clip !== null || !this.#isPaused) this.#follow("clip");

    const [bounds, camera] = await Promise.all([scene.bounds(), scene.framingCamera(), this.#lit]);
    signal.throwIfAborted();
    scene.configure({ ambientOcclusion: bounds ? diagonal(bounds) / 8 : 0 });
    scene.camera = camera;
    await scene.flush();
    // The canvas reaches the screen with the page's next frame. A hidden page has none.
    await new Promise((resolve) => [requestAnimationFrame(resolve), setTimeout(resolve, 100)]);
    signal.throwIfAborted();
    this.#runClock();
  }

  #pose(): void {
    const { clip, model } = this;
    if (!model || this.#scene?.isClosed || (!clip && model.clips.length === 0)) return;
    const isIndex = !model.clips.some(({ name }) => name === clip) && /^\d*$/.test(clip ?? "");
    this.#object?.play(isIndex ? Number(clip) : (clip ?? 0), { time: this.#clipTime });
    this.#isPosed = true;
  }

  /** It runs only while it plays and can be seen. */
  #runClock(): void {
    if (this.#tick !== undefined) cancelAnimationFrame(this.#tick);
    let last: number | undefined;
    const tick = (now: number): void => {
      if (this.#isPaused || !this.#isInSight || !this.#scene?.camera || this.#scene.isClosed) return;
      const seconds = Math.min((now - (last ?? now)) / 1000, LONGEST_STEP);
      this.#scene.advance(seconds);
      this.#clipTime += seconds;
      last = now;
      this.#tick = requestAnimationFrame(tick);
    };
    this.#tick = requestAnimationFrame(tick);
  }

  #fail(error: unknown, attribute = "src"): void {
    const message = messageOf(error);
    if (attribute === "src") this.#frame.showProgress(undefined);
    this.#frame.say(attribute, message);
    // Later, so that a listener that is added right after an attribute is set still hears it.
    queueMicrotask(() => this.dispatchEvent(new ErrorEvent("error", { message, error })));
  }
}

function diagonal([least, greatest]: [Vec3, Vec3]): number {
  return Math.hypot(...least.map((own, axis) => greatest[axis] - own));
}

declare global {
  interface HTMLElementTagNameMap {
    "proscenium-view": ProsceniumView;
  }
}
