/** The renderer's thread: a worker, or with `inline`, the page's own. */

import initDecoders, { decode } from "proscenium-decoders";
import init, { Engine, Files, type Loaded, onPanic, setDecoders } from "proscenium-native";

import { messageOf } from "./checks.js";
import { Downloads } from "./downloads.js";
import type { Post, ToPage, ToRenderer } from "./messages.js";

/** A message names no more downloads that failed. */
const MOST_FAILURES = 4;

/** Inline scenes share the module, and so fail together. */
const running = new Set<RenderThread>();
let started: Promise<void> | undefined;

async function startModule(): Promise<void> {
  const url = new URL("./proscenium.wasm", import.meta.url);
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) {
    started = undefined;
    throw new Error(`the renderer could not be downloaded from ${url.href}`);
  }
  await init({ module_or_path: response });
  onPanic(stopModule);
}

/** After a panic or a trap, nothing in the module can be trusted. A new worker has a new one. */
function stopModule(why: string): void {
  const message = `the renderer has stopped: ${why}`;
  started = Promise.reject(new Error(message));
  started.catch(() => undefined);
  for (const thread of running) thread.fail(message);
}

let decoders: Promise<void> | undefined;

async function startDecoders(): Promise<void> {
  try {
    await initDecoders({ module_or_path: await fetch(new URL("./decoders.wasm", import.meta.url)) });
    setDecoders(decode);
  } catch (error) {
    decoders = undefined;
    throw error;
  }
}

export class RenderThread {
  #engine: Engine | undefined;
  /** The engine takes one call at a time. */
  #turn: Promise<void> = Promise.resolve();
  readonly #loads = new Map<number, AbortController>();

  constructor(private readonly post: Post<ToPage>) {
    running.add(this);
  }

  receive(message: ToRenderer): void {
    switch (message.kind) {
      case "start":
        this.#turn = this.#start(message.canvas).catch((error: unknown) => {
          this.fail(messageOf(error));
        });
        break;
      case "packet":
        this.#inTurn((engine) => this.#run(engine, message.bytes));
        break;
      case "load":
        void this.#load(message);
        break;
      case "fetchDecoders":
        // If they do not come, the shader that needs them says so.
        this.#inTurn(() => (decoders ??= startDecoders()).catch(() => undefined));
        break;
      case "cancel":
        this.#loads.get(message.id)?.abort();
        break;
      case "close":
        running.delete(this);
        for (const load of this.#loads.values()) load.abort();
        this.#inTurn((engine) => {
          this.#engine = undefined;
          engine.close();
        });
    }
  }

  fail(message: string): void {
    this.post({ kind: "failed", message });
  }

  #inTurn(work: (engine: Engine) => Promise<void> | void): void {
    this.#turn = this.#turn
      .then(() => this.#engine && work(this.#engine))
      .catch((error: unknown) => {
        this.fail(messageOf(error));
      });
  }

  async #start(canvas: OffscreenCanvas | undefined): Promise<void> {
    await (started ??= startModule());
    this.#engine = await Engine.start(canvas);
    this.#watchDevice(this.#engine);
  }

  /** A scene that is still would never find out that its picture is gone. */
  #watchDevice(engine: Engine): void {
    engine.onDeviceLost(() => {
      this.post({ kind: "redraw" });
    });
  }

  async #run(engine: Engine, packet: Uint8Array<ArrayBuffer>): Promise<void> {
    const [report, answer] = await engine.run(packet);
    if (report.hasNewDevice) this.#watchDevice(engine);
    const arrays = Object.values(answer ?? {}).filter((value) => ArrayBuffer.isView(value));
    const buffers = [packet.buffer, ...arrays.map((array) => array.buffer)];
    this.post({ kind: "returned", buffer: packet.buffer, report, answer }, buffers);
  }

  async #load({ id, what, origin }: Extract<ToRenderer, { kind: "load" }>): Promise<void> {
    const control = new AbortController();
    this.#loads.set(id, control);
    try {
      await (started ??= startModule());
      const downloads = new Downloads(origin, Files.mostBytes(), control.signal, (loaded, total) => {
        this.post({ kind: "progress", id, loaded, total });
      });
      const loaded = await load(what, downloads, control.signal);
      this.#inTurn((engine) => {
        const about: unknown = JSON.parse(loaded.about());
        engine.keep(id, loaded);
        this.post({ kind: "loaded", id, about });
      });
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError) stopModule("it may have run out of memory");
      else this.post({ kind: "refused", id, message: messageOf(error) });
    } finally {
      this.#loads.delete(id);
    }
  }
}

/** Tries the load again for as long as it asks for more that can be had. */
async function load(what: "model" | "environment", downloads: Downloads, signal: AbortSignal): Promise<Loaded> {
  const files = new Files();
  const fetch = async (path: string): Promise<void> => {
    files.insert(path, await downloads.read(path));
  };
  let hasTrapped = false;
  const failures: string[] = [];
  let hasAskedForDecoders = false;
  try {
    await fetch(downloads.path);
    for (;;) {
      signal.throwIfAborted();
      const outcome = attempt(() => files[what](downloads.path));
      const wanted = files.takeWanted().map(fetch);
      if (files.wantsDecoders() && !hasAskedForDecoders) wanted.push((decoders ??= startDecoders()));
      hasAskedForDecoders = files.wantsDecoders();
      const fetched = await Promise.allSettled(wanted);
      for (const { reason } of fetched.filter((one) => one.status === "rejected")) {
        if (reason instanceof WebAssembly.RuntimeError) throw reason;
        failures.push(messageOf(reason));
      }
      const hasMore = fetched.some(({ status }) => status === "fulfilled");
      if (typeof outcome !== "string") {
        if (!hasMore) return outcome;
        outcome.free();
      } else if (!hasMore) {
        throw new Error([outcome, ...failures.slice(0, MOST_FAILURES)].join("\n"));
      }
    }
  } catch (error) {
    hasTrapped = error instanceof WebAssembly.RuntimeError;
    throw error;
  } finally {
    // A trap leaves them borrowed.
    if (!hasTrapped) files.free();
  }
}

/** Returns the message of a file's fault, without the folders that it starts with. */
function attempt(load: () => Loaded): Loaded | string {
  try {
    return load();
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    return messageOf(error).replace(/^\/([^:]*\/)?/, "");
  }
}
