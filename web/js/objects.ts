/** The handles of what is in a scene. */

import { type Batch, CLASS_ID, COLOR, type Field, POSITION, ROTATION, SCALE, VISIBLE } from "./batch.js";
import * as check from "./checks.js";
import type { Color, Quat, Rows, Vec3 } from "./checks.js";
import { Model } from "./files.js";
import { Material } from "./materials.js";
import { Mesh } from "./mesh.js";

/** The renderer places nothing farther out, in metres. */
const FARTHEST = 1e9;

function checkPositions(name: string, values: ArrayLike<number>): ArrayLike<number> {
  for (let at = 0, end = values.length; at < end; at++) {
    if (Math.abs(values[at]) > FARTHEST) throw new RangeError(`${name} must be within 1e9 m of the origin`);
  }
  return values;
}

function checkRotations(name: string, values: ArrayLike<number>): ArrayLike<number> {
  for (let at = 0; at < values.length; at += 4) {
    if (!(values[at] || values[at + 1] || values[at + 2] || values[at + 3]))
      throw new RangeError(`${name} must not be zero`);
  }
  return values;
}

function checkScale(scale: unknown): ArrayLike<number> {
  return check.numbers("scale", typeof scale === "number" ? [scale, scale, scale] : scale, 3);
}

export interface PlayOptions {
  /** Where in the clip it starts, in seconds. */
  time?: number;
  speed?: number;
  loop?: boolean;
  /** For how many seconds the last clip fades out. */
  fade?: number;
}

/** What an object and a group can both do. */
export abstract class Members {
  /** @internal */
  constructor(
    /** @internal */
    protected readonly batch: Batch,
    /** @internal */
    protected readonly first: number,
    /** @internal */
    protected readonly count: number,
  ) {
    batch.handle ??= this;
  }

  /** The file that it shows, if it is a model. */
  get model(): Model | undefined {
    return this.batch.thing instanceof Model ? this.batch.thing : undefined;
  }

  /** Of a mesh. All the members of a group have one. */
  get material(): Material | undefined {
    return this.batch.material;
  }

  set material(material: Material | undefined) {
    const { batch } = this;
    const packet = this.#editWhole("given a material");
    if (!(batch.thing instanceof Mesh)) throw new TypeError("only a mesh can be given a material later");
    const { channel } = batch.batches;
    const assets = [
      batch.thing.idIn(channel),
      check.instance("material", material, Material, "Material").idIn(channel),
    ];
    for (const id of this.#ids()) packet.command({ restyle: [id, ...assets] });
    batch.material = material;
  }

  remove(): void {
    if (this.count < this.batch.count) this.#editWhole("removed");
    this.batch.remove();
  }

  /** Starts a model's clip, by its name or index. It moves as `Scene.advance` moves time. */
  play(clip: string | number = 0, { time = 0, speed = 1, loop = true, fade = 0, ...rest }: PlayOptions = {}): void {
    check.noOthers(rest);
    const packet = this.batch.edit();
    const index = check.choice("clip", clip, this.model?.clips.map(({ name }) => name) ?? []);
    for (const [name, value] of Object.entries({ time, speed, fade })) check.finite(name, value);
    this.batch.batches.settleClock();
    for (const id of this.#ids())
      packet.command({ play: [id, { index, time, speed, loop: check.flag("loop", loop), fade }] });
  }

  /** Returns a model to its pose at rest. */
  stop(): void {
    const packet = this.batch.edit();
    if (this.model) for (const id of this.#ids()) packet.command({ play: [id, null] });
  }

  /** Gives a model one of its sets of materials, by its name or index, or with `null` its default. */
  chooseVariant(variant: string | number | null): void {
    const packet = this.batch.edit();
    const index = variant === null ? null : check.choice("variant", variant, this.model?.variants ?? []);
    if (this.model) for (const id of this.#ids()) packet.command({ variant: [id, index] });
  }

  #ids(): number[] {
    return Array.from({ length: this.count }, (_, index) => this.batch.firstId + this.first + index);
  }

  #editWhole(what: string): ReturnType<Batch["edit"]> {
    if (this.count < this.batch.count) throw new TypeError(`a group can be ${what} only as a whole`);
    return this.batch.edit();
  }

  /** @internal */
  protected get(field: Field): Float64Array {
    return this.batch.get(field, this.first, this.count);
  }

  /** @internal */
  protected set(field: Field, values: ArrayLike<number>): void {
    this.batch.set(field, this.first, this.count, values);
  }
}

/** A mesh, a model, a light or lines. A property gives a frozen copy, so assign to it. */
export class SceneObject extends Members {
  /** What the `id` output has where it is seen. */
  get id(): number {
    return this.batch.firstId + this.first;
  }

  get position(): Vec3 {
    return this.#frozen(POSITION) as Vec3;
  }

  set position(position: ArrayLike<number>) {
    this.set(POSITION, checkPositions("position", check.numbers("position", position, 3)));
  }

  get rotation(): Quat {
    return this.#frozen(ROTATION) as Quat;
  }

  set rotation(rotation: ArrayLike<number>) {
    this.set(ROTATION, checkRotations("rotation", check.numbers("rotation", rotation, 4)));
  }

  get scale(): Vec3 {
    return this.#frozen(SCALE) as Vec3;
  }

  set scale(scale: number | ArrayLike<number>) {
    this.set(SCALE, checkScale(scale));
  }

  /** What its materials' colours are multiplied by. */
  get color(): readonly number[] {
    return this.#frozen(COLOR);
  }

  set color(color: Color) {
    this.set(COLOR, check.color("color", color));
  }

  get visible(): boolean {
    return this.get(VISIBLE)[0] !== 0;
  }

  set visible(visible: boolean) {
    this.set(VISIBLE, [visible ? 1 : 0]);
  }

  /** What the `classId` output has where it is seen. */
  get classId(): number {
    return this.get(CLASS_ID)[0];
  }

  set classId(classId: number) {
    this.set(CLASS_ID, [check.whole("classId", classId, 0, 2 ** 32 - 1)]);
  }

  #frozen(field: Field): readonly number[] {
    return Object.freeze(Array.from(this.get(field)));
  }
}

/** Copies of one thing, which are changed with one array. A property gives a flat copy, so assign to it. */
export class Group extends Members {
  get length(): number {
    return this.count;
  }

  /** One member. Their ids follow each other. */
  at(index: number): SceneObject {
    return new SceneObject(this.batch, check.whole("index", index, 0, this.count - 1), 1);
  }

  get positions(): Float64Array {
    return this.get(POSITION);
  }

  set positions(positions: Rows) {
    this.set(POSITION, checkPositions("positions", check.flat("positions", positions, 3, this.count)));
  }

  get rotations(): Float64Array {
    return this.get(ROTATION);
  }

  set rotations(rotations: Rows) {
    this.set(ROTATION, checkRotations("rotations", check.flat("rotations", rotations, 4, this.count)));
  }

  get scales(): Float64Array {
    return this.get(SCALE);
  }

  set scales(scales: Rows) {
    this.set(SCALE, check.flat("scales", scales, 3, this.count));
  }

  get colors(): Float64Array {
    return this.get(COLOR);
  }

  set colors(colors: Rows | readonly Color[]) {
    this.set(COLOR, check.colors("colors", colors, this.count));
  }
}

export interface LightSettings {
  color?: Color;
  /** In candela, or for a sun in lux. */
  intensity?: number;
  /** In metres. By default it has no end. */
  range?: number;
  shadows?: boolean;
}

/** It shines along its -Z. */
export class Light extends SceneObject {
  #values: object;

  /** @internal */
  constructor(batch: Batch, shape: unknown) {
    super(batch, 0, 1);
    this.#values = { shape };
  }

  update({ color, intensity, range, shadows, ...rest }: LightSettings): void {
    check.noOthers(rest);
    const values = {
      ...this.#values,
      ...(color !== undefined && { color: check.color("color", color).slice(0, 3) }),
      ...(intensity !== undefined && { intensity: check.finite("intensity", intensity) }),
      ...(range !== undefined && { range: range === Infinity ? null : check.positive("range", range) }),
      ...(shadows !== undefined && { shadows: check.flag("shadows", shadows) }),
    };
    this.batch.edit().command({ light: [this.id, values] });
    this.#values = values;
  }
}
