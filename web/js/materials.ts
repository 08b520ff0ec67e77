/** Textures, shaders and materials. */

import { Asset } from "./asset.js";
import type { Channel } from "./channel.js";
import { type Color, color, flag, instance, noOthers, size, type Vec2 } from "./checks.js";
import type { PacketWriter } from "./packet.js";
import { type Numbers, numbersOf, type Setting, snakeCase } from "./settings.js";

/** Rows of RGBA from top to bottom, as an `ImageData` has them. */
export interface Pixels {
  width: number;
  height: number;
  data: Uint8Array | Uint8ClampedArray;
}

export interface TextureOptions {
  /** Whether they are colours. Clear it for normals, roughness and other data. */
  srgb?: boolean;
  /** Whether texels blend into each other when they are magnified. */
  smooth?: boolean;
  /** Whether it tiles where UVs are outside 0 to 1. */
  repeat?: boolean;
}

export class Texture extends Asset {
  readonly size: Vec2;
  readonly #options: Required<TextureOptions>;
  #rgba: Uint8Array;

  constructor(pixels: Pixels, { srgb = true, smooth = true, repeat = false, ...rest }: TextureOptions = {}) {
    super();
    noOthers(rest);
    this.size = size("the pixels' width and height", [pixels.width, pixels.height]);
    this.#options = { srgb: flag("srgb", srgb), smooth: flag("smooth", smooth), repeat: flag("repeat", repeat) };
    this.#rgba = this.#copy(pixels);
  }

  /** From a picture in any format that the browser reads. */
  static async load(source: string | URL | Blob, options?: TextureOptions): Promise<Texture> {
    const name = source instanceof Blob ? "the picture" : String(source);
    const response = source instanceof Blob ? new Response(source) : await fetch(source);
    if (!response.ok)
      throw new Error(`${name} could not be downloaded: the server answered ${String(response.status)}`);
    const picture = await createImageBitmap(await response.blob(), { colorSpaceConversion: "none" }).catch(() => {
      throw new Error(`${name} is not a picture that this browser reads`);
    });
    const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    if (!canvas) throw new Error(`${name} is too large for this browser`);
    canvas.drawImage(picture, 0, 0);
    return new Texture(canvas.getImageData(0, 0, picture.width, picture.height), options);
  }

  /** Replaces all its pixels, wherever it is used. Its size stays. */
  update(pixels: Pixels): void {
    this.#rgba = this.#copy(pixels);
    this.resend();
  }

  #copy({ width, height, data }: Pixels): Uint8Array {
    if (width !== this.size[0] || height !== this.size[1] || data.length !== width * height * 4) {
      throw new RangeError(`pixels must be ${this.size.join(" × ")}, with four bytes each`);
    }
    return new Uint8Array(data);
  }

  /** @internal */
  command(id: number, packet: PacketWriter): object {
    return { texture: [id, { size: this.size, rgba: packet.array(this.#rgba), ...this.#options }] };
  }
}

/** Values for the members of a shader's `Params`, and a texture for each of its textures. */
export type ShaderParams = Readonly<Record<string, Setting | Texture | null>>;

/** Your own WGSL, for a material or as a post effect. A mistake in it is reported by the scene that uses it. */
export class Shader extends Asset {
  /** @internal The materials and scenes that have a copy of its values. */
  readonly users = new Set<WeakRef<{ shaderChanged(): void }>>();
  readonly #params = new Map<string, number[]>();
  readonly #textures = new Map<string, Texture>();

  constructor(
    readonly source: string,
    params: ShaderParams = {},
    /** What errors call it. */
    readonly name = "shader",
  ) {
    super();
    if (typeof source !== "string") throw new TypeError("source must be a string");
    this.update(params);
  }

  /** Changes parameters and textures, wherever it is used. `null` forgets one, as a misspelt one needs. */
  update(params: ShaderParams): void {
    const checked = Object.entries(params).map(
      ([name, value]) => [name, value === null || value instanceof Texture ? value : numbersOf(name, value)] as const,
    );
    for (const [name, value] of checked) {
      for (const values of [this.#params, this.#textures]) values.delete(name);
      if (value instanceof Texture) this.#textures.set(name, value);
      else if (value) this.#params.set(name, value);
    }
    this.resend();
    for (const user of this.users) {
      if (!user.deref()) this.users.delete(user);
      user.deref()?.shaderChanged();
    }
  }

  /** @internal */
  command(id: number, _: PacketWriter, channel: Channel): object {
    if (!this.ids.has(channel)) channel.fetchDecoders();
    const textures = [...this.#textures].map(([name, texture]) => [name, texture.idIn(channel)]);
    return { shader: [id, { name: this.name, source: this.source, params: [...this.#params], textures }] };
  }
}

/** Those of glTF's metallic-roughness material. `docs/effects.md` says what each means. */
export interface MaterialSettings {
  /** With an alpha below 1, it is blended. */
  color?: Color;
  metallic?: number;
  roughness?: number;
  /** In cd/m². */
  emissive?: Color;
  unlit?: boolean;
  /** On by default. */
  doubleSided?: boolean;
  alphaMode?: "opaque" | "mask" | "blend" | "add" | "multiply";
  alphaCutoff?: number;
  normalScale?: number;
  ior?: number;
  specular?: number;
  transmission?: number;
  thickness?: number;
  clearcoat?: number;
  clearcoatRoughness?: number;
  sheenColor?: Color;
  sheenRoughness?: number;
  isExact?: boolean;
  texture?: Texture | null;
  metallicRoughnessTexture?: Texture | null;
  normalTexture?: Texture | null;
  occlusionTexture?: Texture | null;
  emissiveTexture?: Texture | null;
  /** If it moves vertices, give `maxDisplacement` too. */
  shader?: Shader | null;
  maxDisplacement?: number;
}

/** A change shows on every object that has it. */
export class Material extends Asset {
  #values = new Map<string, number[] | Texture | Shader>([["double_sided", [1]]]);
  readonly #handle = new WeakRef(this);

  constructor(settings: MaterialSettings = {}) {
    super();
    this.update(settings);
  }

  /** Changes any of the settings that it is made with. */
  update(settings: MaterialSettings): void {
    const values = new Map(this.#values);
    for (const [name, value] of Object.entries(settings) as [string, unknown][]) {
      const key = name === "color" ? "base_color" : snakeCase(name);
      if (value === undefined) continue;
      // The last of `alphaMode` and `alphaCutoff` wins, so each goes to the end.
      values.delete(key);
      if (value === null) continue;
      if (name === "color") values.set(key, color(name, value));
      else if (name === "shader") values.set(key, instance(name, value, Shader, "Shader"));
      else
        values.set(key, key.endsWith("texture") ? instance(name, value, Texture, "Texture") : numbersOf(name, value));
    }
    this.#shader()?.users.delete(this.#handle);
    this.#values = values;
    this.#shader()?.users.add(this.#handle);
    this.resend();
  }

  #shader(): Shader | undefined {
    return this.#values.get("shader") as Shader | undefined;
  }

  /** @internal */
  shaderChanged(): void {
    this.resend();
  }

  /** @internal */
  command(id: number, _: PacketWriter, channel: Channel): object {
    const alpha = (this.#values.get("base_color") as number[] | undefined)?.[3] ?? 1;
    const settings: Numbers = alpha < 1 ? [["alpha_mode", numbersOf("alphaMode", "blend")]] : [];
    const textures: [string, number][] = [];
    for (const [name, value] of this.#values) {
      if (value instanceof Texture) textures.push([name, value.idIn(channel)]);
      else if (Array.isArray(value)) settings.push([name, value]);
    }
    return { material: [id, { settings, textures, shader: this.#shader()?.idIn(channel) }] };
  }
}
