/**
 * One frame's changes, in one buffer: arrays, each at a multiple of 8 bytes; then JSON that says what they are; then that
 * JSON's length, in four bytes. Twin of `src/packet.rs`.
 */

/** An array in the packet: its offset and its length, in bytes. */
export type Span = [number, number];

const FIRST_BYTES = 1 << 12;

/** Half of a surrogate pair, which an editor can leave in a shader, is no UTF-8. */
function wellFormed(_: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

export class PacketWriter {
  #bytes = new Uint8Array(FIRST_BYTES);
  #used = 0;
  #commands: object[] = [];
  /** Adds and removes come by the thousand, so those in a row share one command. */
  #run: { kind: "add" | "remove"; ids: number[] } | undefined;

  /** Room for an array. It can be written until the next call. */
  reserve(bytes: number): [ArrayBuffer, Span] {
    const offset = Math.ceil(this.#used / 8) * 8;
    if (offset + bytes > this.#bytes.length) {
      const larger = new Uint8Array(Math.max(offset + bytes + FIRST_BYTES, this.#bytes.length * 2));
      larger.set(this.#bytes.subarray(0, this.#used));
      this.#bytes = larger;
    }
    this.#used = offset + bytes;
    return [this.#bytes.buffer, [offset, bytes]];
  }

  array(values: ArrayBufferView | undefined): Span {
    if (!values) return [0, 0];
    const [, span] = this.reserve(values.byteLength);
    this.#bytes.set(new Uint8Array(values.buffer, values.byteOffset, values.byteLength), span[0]);
    return span;
  }

  command(command: object): void {
    this.#endRun();
    this.#commands.push(command);
  }

  add(first: number, count: number, thing: number, material: number): void {
    this.#runOf("add").push(first, count, thing, material);
  }

  remove(first: number, count: number): void {
    this.#runOf("remove").push(first, count);
  }

  #runOf(kind: "add" | "remove"): number[] {
    if (this.#run?.kind !== kind) this.#endRun();
    return (this.#run ??= { kind, ids: [] }).ids;
  }

  #endRun(): void {
    if (this.#run) this.#commands.push({ [this.#run.kind]: this.array(new Uint32Array(this.#run.ids)) });
    this.#run = undefined;
  }

  /** Hands over the packet, and goes on in a buffer that has come back, if one has. */
  seal(rest: object, spare: ArrayBuffer | undefined): Uint8Array<ArrayBuffer> {
    this.#endRun();
    const json = new TextEncoder().encode(JSON.stringify({ commands: this.#commands, ...rest }, wellFormed));
    const [buffer, [offset]] = this.reserve(json.length + 4);
    this.#bytes.set(json, offset);
    new DataView(buffer).setUint32(offset + json.length, json.length, true);
    const packet = this.#bytes.subarray(0, this.#used);
    this.#bytes = new Uint8Array(spare ?? new ArrayBuffer(FIRST_BYTES));
    this.#used = 0;
    this.#commands = [];
    return packet;
  }
}
