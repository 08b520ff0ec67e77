/** What one call added: any number of copies of one thing. A change is only noted, and is written as the packet goes. */

import type { Channel } from "./channel.js";
import type { Model } from "./files.js";
import type { Material } from "./materials.js";
import type { Mesh } from "./mesh.js";
import type { PacketWriter, Span } from "./packet.js";

/** Where a field is in an object's row of numbers, and which bit says that it has changed. */
export interface Field {
  readonly name: string;
  readonly offset: number;
  readonly width: number;
  readonly bit: number;
}

export const POSITION: Field = { name: "position", offset: 0, width: 3, bit: 1 };
export const ROTATION: Field = { name: "rotation", offset: 3, width: 4, bit: 2 };
export const SCALE: Field = { name: "scale", offset: 7, width: 3, bit: 4 };
export const COLOR: Field = { name: "color", offset: 10, width: 4, bit: 8 };
export const VISIBLE: Field = { name: "visible", offset: 14, width: 1, bit: 16 };
export const CLASS_ID: Field = { name: "classId", offset: 15, width: 1, bit: 32 };
const FIELDS = [POSITION, ROTATION, SCALE, COLOR, VISIBLE, CLASS_ID];
const DEFAULTS = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0];
const ROW = DEFAULTS.length;

/** Small batches take their rows from a shared block, since a typed array costs more than its numbers. */
const BLOCK_ROWS = 1024;

/** A scene's batches. */
export class Batches {
  /** In the order of their ids. Removed ones stay until they are half. */
  #all: Batch[] = [];
  #removed = 0;
  readonly changed: Batch[] = [];
  #nextId = 1;
  #block = new Float64Array(0);
  #blockUsed = 0;

  constructor(
    readonly channel: Channel,
    /** Sends the time that has passed, ahead of the next command. */
    readonly settleClock: () => void,
  ) {}

  create(count: number, thing: Mesh | Model | undefined, material: Material | undefined): Batch {
    if (this.#blockUsed + count * ROW > this.#block.length) {
      this.#block = new Float64Array(Math.max(count, BLOCK_ROWS) * ROW);
      for (let at = 0; at < this.#block.length; at += ROW) this.#block.set(DEFAULTS, at);
      this.#blockUsed = 0;
    }
    const batch = new Batch(this, this.#nextId, count, this.#block, this.#blockUsed, thing, material);
    this.#blockUsed += count * ROW;
    this.#nextId += count;
    this.#all.push(batch);
    return batch;
  }

  /** The one that an object is in. */
  find(id: number): Batch | undefined {
    let [low, high] = [0, this.#all.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#all[middle].firstId <= id) low = middle + 1;
      else high = middle;
    }
    const batch = low > 0 ? this.#all[low - 1] : undefined;
    return batch && !batch.isRemoved && id < batch.firstId + batch.count ? batch : undefined;
  }

  noteRemoval(): void {
    if (++this.#removed * 2 < this.#all.length) return;
    this.#all = this.#all.filter((batch) => !batch.isRemoved);
    this.#removed = 0;
  }

  /** One column for each field that has changed: rows of an id and the field's numbers. */
  writeColumns(packet: PacketWriter): [string, Span][] {
    const columns: [string, Span][] = [];
    let anyChanges = 0;
    for (const batch of this.changed) anyChanges |= batch.changes;
    for (const { name, offset, width, bit } of FIELDS) {
      if (!(anyChanges & bit)) continue;
      let rows = 0;
      for (const batch of this.changed) rows += batch.changes & bit ? batch.changedEnd - batch.changedStart : 0;
      const [buffer, span] = packet.reserve(rows * (width + 1) * 8);
      const column = new Float64Array(buffer, span[0], rows * (width + 1));
      let at = 0;
      for (const batch of this.changed) {
        for (let index = batch.changedStart; batch.changes & bit && index < batch.changedEnd; index++) {
          const from = batch.start + index * ROW + offset;
          column[at++] = batch.firstId + index;
          for (let part = 0; part < width; part++) column[at++] = batch.numbers[from + part];
        }
      }
      columns.push([name, span]);
    }
    for (const batch of this.changed) batch.changes = 0;
    this.changed.length = 0;
    return columns;
  }
}

export class Batch {
  isRemoved = false;
  /** The bits of the fields that have not been sent, and the members that they are of. */
  changes = 0;
  changedStart = 0;
  changedEnd = 0;
  /** What the caller holds it by. */
  handle: unknown;

  constructor(
    readonly batches: Batches,
    readonly firstId: number,
    readonly count: number,
    readonly numbers: Float64Array,
    readonly start: number,
    public thing: Mesh | Model | undefined,
    public material: Material | undefined,
  ) {}

  /** The packet, for a command on its members. */
  edit(): PacketWriter {
    if (this.isRemoved) throw new Error("the object has been removed");
    return this.batches.channel.edit();
  }

  get(field: Field, first: number, count: number): Float64Array {
    const { offset, width } = field;
    const at = (index: number): number =>
      this.start + (first + Math.floor(index / width)) * ROW + offset + (index % width);
    return Float64Array.from({ length: count * width }, (_, index) => this.numbers[at(index)]);
  }

  /** From checked values, a row for each member. */
  set(field: Field, first: number, count: number, values: ArrayLike<number>): void {
    this.edit();
    const { offset, width, bit } = field;
    for (let index = 0; index < count; index++) {
      const to = this.start + (first + index) * ROW + offset;
      for (let part = 0; part < width; part++) this.numbers[to + part] = values[index * width + part];
    }
    const isListed = this.changes !== 0;
    if (!isListed) this.batches.changed.push(this);
    this.changedStart = isListed ? Math.min(this.changedStart, first) : first;
    this.changedEnd = isListed ? Math.max(this.changedEnd, first + count) : first + count;
    this.changes |= bit;
  }

  remove(): void {
    if (this.isRemoved || this.batches.channel.failure) return;
    this.edit().remove(this.firstId, this.count);
    this.isRemoved = true;
    this.thing = this.material = undefined;
    this.batches.noteRemoval();
  }
}
