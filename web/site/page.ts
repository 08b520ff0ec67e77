/** The page's three parts. Each starts when it is first shown. */

import { startDemo } from "./demo.js";
import { acceptDrops, startFiles } from "./files.js";
import { startPlayground } from "./playground.js";

const unstarted = new Map([
  ["#demo", startDemo],
  ["#files", startFiles],
  ["#shaders", startPlayground],
]);
const parts = [...unstarted.keys()];

function show(): void {
  const shown = parts.find((part) => part === location.hash) ?? "#demo";
  for (const section of document.querySelectorAll("section")) section.hidden = `#${section.id}` !== shown;
  for (const link of document.querySelectorAll("a")) link.ariaCurrent = link.hash === shown ? "page" : null;
  unstarted.get(shown)?.();
  unstarted.delete(shown);
}

addEventListener("hashchange", show);
show();
acceptDrops(() => {
  location.hash = "#files";
  show();
});
