/** Models and environments, which a scene loads and keeps on its renderer's thread. */

import { Asset } from "./asset.js";
import type { Channel } from "./channel.js";
import type { Vec3 } from "./checks.js";
import type { Origin } from "./messages.js";

/**
 * A URL, or a file's bytes, or several files: a model with its buffers and textures. Files are told apart by their names,
 * or by their `webkitRelativePath`.
 */
export type Source = string | URL | Blob | ArrayBuffer | ArrayBufferView<ArrayBuffer> | ArrayLike<File>;

/** Of several files, the first with the earliest of these is the model. */
const ENDINGS = [".urdf", ".glb", ".gltf", ".dae", ".obj", ".ply", ".stl"];

export function originOf(source: Source): Origin {
  if (typeof source === "string" || source instanceof URL) return { url: new URL(source, document.baseURI).href };
  if (source instanceof ArrayBuffer || ArrayBuffer.isView(source)) return originOf(new Blob([source]));
  const pathOf = (file: Blob): string => `/${file instanceof File ? file.webkitRelativePath || file.name : "model"}`;
  const files = Array.from(source instanceof Blob ? [source] : source, (file): [string, Blob] => [pathOf(file), file]);
  if (files.length === 0) throw new TypeError("source must be a URL, bytes or files");
  const models = ENDINGS.flatMap((ending) => files.filter(([path]) => path.toLowerCase().endsWith(ending)));
  return { path: (models.at(0) ?? files[0])[0], files };
}

abstract class LoadedAsset extends Asset {
  /** Whatever was skipped or replaced. */
  readonly warnings: readonly string[];

  /** @internal */
  constructor(channel: Channel, id: number, about: unknown) {
    super();
    this.ids.set(channel, id);
    this.warnings = (about as { warnings: string[] }).warnings;
  }

  /** @internal */
  command(): object {
    throw new TypeError("what one scene has loaded cannot be used in another");
  }
}

export interface Clip {
  readonly name: string;
  /** In seconds. */
  readonly duration: number;
}

/** A file that `Scene.load` has read. Give it to that scene's `add` or `addMany` to place it again. */
export class Model extends LoadedAsset {
  readonly clips: readonly Clip[];
  /** The names of its sets of materials. */
  readonly variants: readonly string[];
  /** Which way is up in its format. */
  readonly up: Vec3;

  /** @internal */
  constructor(channel: Channel, id: number, about: unknown) {
    super(channel, id, about);
    ({ clips: this.clips, variants: this.variants, up: this.up } = about as Model);
  }
}

/** The light from all around, which `Scene.loadEnvironment` has read. */
export class Environment extends LoadedAsset {}
