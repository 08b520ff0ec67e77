/** The worker's script. */

import { RenderThread } from "./engine.js";
import type { ToRenderer } from "./messages.js";

const thread = new RenderThread((message, transfer) => {
  postMessage(message, { transfer });
});

addEventListener("message", ({ data }: MessageEvent<ToRenderer>) => {
  thread.receive(data);
});
