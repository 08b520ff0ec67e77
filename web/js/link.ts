/** The way from the page to the renderer and back: a worker's messages, or plain calls. */

import { messageOf } from "./checks.js";
import type { Post, ToPage, ToRenderer } from "./messages.js";

export type Threading = "threaded" | "inline";

export function connect(threading: Threading, receive: (message: ToPage) => void): Post<ToRenderer> {
  const fail = (message: string): void => {
    receive({ kind: "failed", message });
  };
  if (!(navigator as Partial<Navigator>).gpu) {
    const why = isSecureContext ? "this browser does not have" : "browsers allow only on HTTPS and on localhost";
    queueMicrotask(() => {
      fail(`3D needs WebGPU, which ${why}`);
    });
    return () => undefined;
  }
  if (threading === "inline") {
    const thread = import("./engine.js").then(({ RenderThread }) => new RenderThread(receive));
    return (message) => {
      thread
        .then((thread) => {
          thread.receive(message);
        })
        .catch((error: unknown) => {
          fail(`the renderer could not be started: ${messageOf(error)}`);
        });
    };
  }
  const worker = startWorker();
  worker.onmessage = ({ data }: MessageEvent<ToPage>) => {
    receive(data);
  };
  worker.onerror = (event: Event) => {
    event.preventDefault();
    fail(
      event instanceof ErrorEvent
        ? `the renderer has stopped: ${event.message}`
        : "the renderer's worker could not be loaded",
    );
  };
  return (message, transfer) => {
    if (message.kind === "close") worker.terminate();
    else worker.postMessage(message, { transfer });
  };
}

function startWorker(): Worker {
  try {
    // Bundlers look for this very form.
    return new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  } catch {
    // A worker's script must be of the page's origin, but may import one that is not.
    const script = `import ${JSON.stringify(import.meta.url.replace(/[^/]*$/, "worker.js"))}`;
    return new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), { type: "module" });
  }
}
