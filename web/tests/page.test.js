// The page that `scripts/web` serves.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { square } from "./gltf.js";
import { awaitScreen, boxAround, isGreen, isRed, native, shareDiffering, start } from "./support.js";

const rig = await start();
after(() => rig.close());
const viewport = { width: 720, height: 260 };
const has = (isItsColor) => (picture) => boxAround(picture, isItsColor)[2] - boxAround(picture, isItsColor)[0] > 20;

test("the demo looks as it does natively", async (context) => {
  const page = await rig.open(context, { viewport: { width: 480, height: 200 } }, "/");
  const { width, height } = await page
    .locator("#demo canvas")
    .evaluate(({ clientWidth, clientHeight }) => ({ width: clientWidth, height: clientHeight }));
  const expected = native("demo", "--size", `${width}x${height}`);
  // The revellers and the lanterns have moved on.
  await awaitScreen(
    page,
    "demo",
    (picture) => shareDiffering(crop(picture, expected), expected, 40) < 0.1,
    "#demo canvas",
  );
});

function crop(picture, { width, height }) {
  return { width, height, data: picture.data.subarray(0, width * height * 4) };
}

test("a dropped file is shown, with its names as text", async (context) => {
  const page = await rig.open(context, { viewport }, "/#files");
  const file = square("<b>Part</b>");
  file.extensions.KHR_materials_variants.variants[0].name = "<i>Green</i>";
  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "square.gltf"));
    document.querySelector("#plays").click();
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, JSON.stringify(file));
  await awaitScreen(page, "dropped", has(isRed), "#model");
  await page.locator("#variants").selectOption({ label: "<i>Green</i>" });
  await awaitScreen(page, "dropped-variant", has(isGreen), "#model");
  await page.locator("#model").click();
  await page.getByText("<b>Part</b>, at").waitFor();
});

test("the playground draws what is typed, and shows a mistake", async (context) => {
  const page = await rig.open(context, { viewport }, "/#shaders");
  const glow = (color) => `fn surface(s: ptr<function, Surface>) { s.base_color = vec4(0.0); s.emissive = ${color}; }`;
  await page.locator("#source").fill(glow("vec3(0.0, 1.0, 0.0)"));
  await awaitScreen(page, "playground", has(isGreen), "#shaded");
  await page.locator("#source").fill(glow("oops"));
  await page.getByText(/playground.wgsl:1:\d+: .*oops/).waitFor();
  await awaitScreen(page, "playground-kept", has(isGreen), "#shaded");
  for (const index of [1, 2]) {
    await page.locator("#examples").selectOption({ index });
    await page.waitForFunction(() => document.querySelector("#mistake").textContent === "");
    await awaitScreen(page, `playground-${index}`, (picture) => !has(isGreen)(picture), "#shaded");
  }
  assert.equal(await page.locator("#shaded").getByRole("alert").count(), 0);
});
