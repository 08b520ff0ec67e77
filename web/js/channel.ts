/** A scene's end of its renderer: it gathers changes, and sends them as one packet a frame. */

import { connect, type Threading } from "./link.js";
import type { Origin, Post, Report, ToPage, ToRenderer } from "./messages.js";
import { PacketWriter } from "./packet.js";

/** A hidden page gets no animation frames, and its changes must not pile up. */
const HIDDEN_MILLISECONDS = 250;

export interface Owner {
  /** Writes what has been put off until the packet is sent, and returns the rest of the packet. */
  finishPacket(packet: PacketWriter, hasChanges: boolean): object;
  report(type: "error" | "warning", message: string): void;
}

export interface LoadOptions {
  /** With the bytes that have come, and those that are known to be needed so far. */
  onProgress?: (loaded: number, total: number) => void;
  signal?: AbortSignal;
}

interface Waiter {
  resolve: (answer: unknown) => void;
  reject: (error: unknown) => void;
}

export class Channel {
  /** Why it takes no more calls. */
  failure: string | undefined;
  #packet = new PacketWriter();
  /** Assets keep a channel alive, so once it is closed it must not keep its scene, and with that the assets. */
  #ends: { owner: Owner; post: Post<ToRenderer> } | undefined;
  /** For each packet that is away, whoever waits for its answer. */
  readonly #away: (Waiter | undefined)[] = [];
  readonly #loads = new Map<number, Waiter & LoadOptions>();
  #spare: ArrayBuffer | undefined;
  #hasChanges = false;
  #cancelWait: (() => void) | undefined;
  #lastAsset = 0;

  constructor(owner: Owner, threading: Threading, canvas: OffscreenCanvas | undefined) {
    const post = connect(threading, (message) => {
      if (this.#ends) this.#receive(message, this.#ends.owner);
    });
    this.#ends = { owner, post };
    post({ kind: "start", canvas }, canvas && [canvas]);
  }

  /** This frame's packet, which is then sure to be sent, and to have the canvas drawn. */
  edit(): PacketWriter {
    if (this.failure) throw new Error(this.failure);
    if (!this.#hasChanges) {
      this.#hasChanges = true;
      this.#schedule();
    }
    return this.#packet;
  }

  /** Before the next packet is applied. */
  fetchDecoders(): void {
    this.#ends?.post({ kind: "fetchDecoders" });
  }

  newAssetId(): number {
    return ++this.#lastAsset;
  }

  /** It changes no picture, so it waits for the next packet. */
  release(asset: number): void {
    if (!this.failure) this.#packet.command({ release: asset });
  }

  /** Sends the packet at once, with a question. A mistake in that packet is the error. */
  ask(request: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw new Error(this.failure);
      this.#send(request, { resolve, reject });
    });
  }

  /** Has the renderer load a file as an asset, and returns what it says of it. */
  load(id: number, what: "model" | "environment", origin: Origin, options: LoadOptions): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw new Error(this.failure);
      options.signal?.throwIfAborted();
      this.#loads.set(id, { ...options, resolve, reject });
      options.signal?.addEventListener("abort", () => {
        if (!this.#loads.delete(id)) return;
        this.#ends?.post({ kind: "cancel", id });
        reject(options.signal?.reason as Error);
      });
      this.#ends?.post({ kind: "load", id, what, origin });
    });
  }

  close(why: string): void {
    if (this.failure) return;
    this.failure = why;
    this.#cancelWait?.();
    this.#ends?.post({ kind: "close" });
    for (const waiter of [...this.#away.splice(0), ...this.#loads.values()]) waiter?.reject(new Error(why));
    this.#loads.clear();
    this.#ends = this.#spare = undefined;
    this.#packet = new PacketWriter();
  }

  /** While a packet is away, changes fold into the next, so a slow renderer never holds up the page. */
  #schedule(): void {
    if (!this.#hasChanges || this.#away.length > 0 || this.#cancelWait) return;
    const send = (): void => {
      this.#send(undefined, undefined);
    };
    const [frame, timer] = [requestAnimationFrame(send), setTimeout(send, HIDDEN_MILLISECONDS)];
    this.#cancelWait = () => {
      cancelAnimationFrame(frame);
      clearTimeout(timer);
    };
  }

  #send(request: unknown, waiter: Waiter | undefined): void {
    this.#cancelWait?.();
    this.#cancelWait = undefined;
    const bytes = this.#packet.seal(
      { ...this.#ends?.owner.finishPacket(this.#packet, this.#hasChanges), request },
      this.#spare,
    );
    this.#spare = undefined;
    this.#hasChanges = false;
    this.#away.push(waiter);
    this.#ends?.post({ kind: "packet", bytes }, [bytes.buffer]);
  }

  #receive(message: ToPage, owner: Owner): void {
    switch (message.kind) {
      case "returned":
        this.#spare = message.buffer;
        this.#takeBack(message.report, message.answer, owner);
        break;
      case "progress":
        this.#loads.get(message.id)?.onProgress?.(message.loaded, message.total);
        break;
      case "loaded":
        this.#loads.get(message.id)?.resolve(message.about);
        if (!this.#loads.delete(message.id)) this.release(message.id);
        break;
      case "refused":
        this.#loads.get(message.id)?.reject(new Error(message.message));
        this.#loads.delete(message.id);
        break;
      case "redraw":
        this.edit();
        break;
      case "failed":
        this.close(message.message);
        owner.report("error", message.message);
    }
  }

  #takeBack({ errors, warnings, isIncomplete }: Report, answer: unknown, owner: Owner): void {
    const waiter = this.#away.shift();
    if (isIncomplete) this.edit();
    this.#schedule();
    if (errors.length > 0) waiter?.reject(new Error(errors.join("\n")));
    else waiter?.resolve(answer);
    for (const error of waiter ? [] : errors) owner.report("error", error);
    for (const warning of warnings) owner.report("warning", warning);
  }
}
