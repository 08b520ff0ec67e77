// <proscenium-view>, as a page's author and its visitor use it.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";

import { PNG } from "pngjs";

import { BUFFER, fromSeed, square, squareWithFiles } from "./gltf.js";
import * as support from "./support.js";
import {
  awaitScreen,
  boxAround,
  isBlue,
  isGreen,
  isRed,
  native,
  pixel,
  screen,
  shareDiffering,
  show,
  write,
} from "./support.js";

const rig = await support.start();
after(() => rig.close());
const SQUARE = write("square.gltf", JSON.stringify(square()));
const message = (page) => page.evaluate(() => window.view.shadowRoot.querySelector("[role=alert]").innerText);
const width = ([left, , right]) => right - left + 1;

/** The square, from the front. */
async function showSquare(page, attributes = {}) {
  assert.equal(await show(page, { src: SQUARE, ...attributes }), "load");
  await page.evaluate(async () => {
    window.view.scene.camera = window.ps.Camera.lookAt({ eye: [0, 0, 5], target: [0, 0, 0], fov: 90 });
    await window.view.scene.flush();
  });
}

function awaitBox(page, name, isRight, isItsColor = isRed) {
  return awaitScreen(page, name, (picture) => isRight(boxAround(picture, isItsColor)));
}

const is = (expected) => (box) => box.every((side, index) => Math.abs(side - expected[index]) <= 1);
const HOME = [85, 60, 114, 89];

test("one script tag shows a model as the native program draws it, in a worker or inline, within the download's limit", async (context) => {
  const expected = native("robot", join(support.ROOT, "assets/robot.glb"), "--size", "300x200");
  const pictures = [];
  for (const threading of ["threaded", "inline"]) {
    const html = `<link rel=icon href=data:,><script type="module" src="/proscenium.js"></script>
      <proscenium-view src="/robot.glb" threading="${threading}" style="width: 300px; height: 200px" onload="window.isLoaded = true">`;
    rig.server.sent.length = 0;
    const page = await rig.open(context, {}, write("one-tag.html", html));
    await page.waitForFunction(() => window.isLoaded);
    pictures.push(await screen(page, `robot-${threading}`));
    assert(shareDiffering(pictures.at(-1), expected) < 0.01);
    assert.deepEqual(
      [page.workers().length, await page.evaluate(() => crossOriginIsolated)],
      [threading === "inline" ? 0 : 1, false],
    );

    const code = [...new Set(rig.server.sent)].filter((file) => /\.(js|wasm)$/.test(file));
    const bytes = code.reduce((sum, file) => sum + gzipSync(readFileSync(file)).length, 0);
    context.diagnostic(`${bytes} bytes with gzip: ${code.map((file) => basename(file)).join(" ")}`);
    assert(bytes > 500_000 && bytes < 1_500_000 && !code.some((file) => file.includes("decoders")));
  }
  assert.deepEqual(pictures[0].data, pictures[1].data);
});

test("compressed files and every extension look as they do natively, and fetch the decoders once", async (context) => {
  const page = await rig.open(context);
  const folder = join(support.SCRATCH, "gltf");
  const seen = new Set();
  rig.server.sent.length = 0;
  await show(page, { src: SQUARE }, [96, 72]);
  for (const file of readdirSync(folder)) {
    const text = JSON.stringify(fromSeed(readFileSync(join(folder, file))));
    const src = write(`${file}.gltf`, text);
    let expected;
    try {
      expected = native("gltf", `${file}.gltf`, "--size", "96x72");
    } catch (error) {
      expected = error.stderr.toString();
    }
    const outcome = await page.evaluate((src) => ((window.view.src = src), window.outcome(window.view)), src);
    if (typeof expected === "string") {
      assert(outcome !== "load" && expected.includes(outcome.split("\n")[0]), `${outcome}, and natively ${expected}`);
      continue;
    }
    assert.equal(outcome, "load");
    assert(shareDiffering(await screen(page, "gltf"), expected) < 0.03, file);
    for (const name of text.match(/draco|meshopt|basisu|webp/g) ?? []) seen.add(name);
  }
  assert.deepEqual([...seen].sort(), ["basisu", "draco", "meshopt", "webp"]);
  assert.equal(rig.server.sent.filter((file) => file.endsWith("decoders.wasm")).length, 1);
  page.complaints = page.complaints.filter((complaint) => !complaint.startsWith("Proscenium: "));
});

test("it fetches the files that a model names, reports its progress, and takes files by hand", async (context) => {
  const page = await rig.open(context);
  const blue = PNG.sync.write(Object.assign(new PNG({ width: 1, height: 1 }), { data: Buffer.from([0, 0, 255, 255]) }));
  const gltf = JSON.stringify(squareWithFiles("donn%C3%A9es #1.bin", "../pictures/Blue.png"));
  write("Mes modèles/données #1.bin", BUFFER);
  write("pictures/Blue.png", blue);
  await page.evaluate(() =>
    addEventListener("progress", ({ loaded, total }) => (window.progress = [loaded, total]), true),
  );
  await showSquare(page, { src: `${write("Mes modèles/carré.gltf", gltf)}?v=2` });
  await awaitBox(page, "named-files", is(HOME), isBlue);
  const total = gltf.length + BUFFER.length + blue.length;
  assert.deepEqual(await page.evaluate(() => window.progress), [total, total]);

  const open = (files) =>
    page.evaluate((files) => {
      window.view.open(Object.entries(files).map(([name, bytes]) => new File([new Uint8Array(bytes)], name)));
      return window.outcome(window.view);
    }, files);
  const obj = "mtllib a.mtl\nusemtl green\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
  assert.equal(
    await open({ "a.mtl": [...Buffer.from("newmtl green\nKd 0 1 0\n")], "a.OBJ": [...Buffer.from(obj)] }),
    "load",
  );
  assert(width(boxAround(await screen(page, "obj"), isGreen)) > 50);
  assert.equal(
    await open({ "blue.PNG": [...blue], "données #1.bin": [...BUFFER], "b.gltf": [...Buffer.from(gltf)] }),
    "load",
  );
  assert(width(boxAround(await screen(page, "by-hand"), isBlue)) > 50);
});

test("mouse, wheel, keys and touch move the camera", async (context) => {
  const page = await rig.open(context, { hasTouch: true });
  await showSquare(page);
  await awaitBox(page, "home", is(HOME));
  const drag = async (button, [x, y]) => {
    await page.mouse.move(100, 75);
    await page.mouse.down({ button });
    await page.mouse.move(100 + x, 75 + y, { steps: 3 });
    await page.mouse.up({ button });
  };
  await drag("right", [20, 10]);
  await awaitBox(page, "panned", is([105, 70, 134, 99]));
  await drag("right", [-20, -10]);
  await drag("left", [25, 0]);
  await awaitBox(page, "turned", (box) => Math.abs(width(box) - 15) < 3);
  for (let press = 0; press < 4; press++) await page.keyboard.press("ArrowRight");
  await awaitBox(page, "turned-back", is(HOME));
  await page.mouse.wheel(0, -542);
  await awaitBox(page, "zoomed", is([70, 45, 129, 104]));

  const session = await page.context().newCDPSession(page);
  const touch = async (...steps) => {
    const send = (type, points) =>
      session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
    for (const [index, points] of steps.entries()) await send(index === 0 ? "touchStart" : "touchMove", points);
    await send("touchEnd", []);
  };
  await touch(
    [
      [20, 75],
      [180, 75],
    ],
    [
      [60, 75],
      [140, 75],
    ],
  );
  await awaitBox(page, "pinched", (box) => Math.abs(width(box) - 30) < 2 && Math.abs(box[0] - HOME[0]) < 6);
  await touch([[100, 75]], [[125, 75]]);
  await awaitBox(page, "swiped", (box) => Math.abs(width(box) - 15) < 4);
});

test("it plays, pauses and seeks a clip, changes its variant, and draws only on change", async (context) => {
  const page = await rig.open(context);
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    window.packets = [];
    Worker.prototype.postMessage = function (message, options) {
      post.call(this, message, options);
      if (message.kind === "packet") window.packets.push(message.bytes.buffer.detached);
    };
    window.packetsIn = async (frames) => {
      await window.view.scene.flush();
      const before = window.packets.length;
      for (let frame = 0; frame < frames; frame++) await new Promise(requestAnimationFrame);
      return window.packets.length - before;
    };
  });
  await showSquare(page, { clip: "Slide" });
  assert.equal(await page.evaluate(() => window.packetsIn(30)), 0);
  await page.evaluate(() => (window.view.currentTime = 0.6));
  await awaitBox(page, "sought", is([94, 60, 123, 89]));
  await page.evaluate(() => (window.view.variant = "Green"));
  await awaitBox(page, "variant", is([94, 60, 123, 89]), isGreen);

  const playing = await page.evaluate(() => (window.view.play(), window.packetsIn(30)));
  assert(playing > 0 && playing <= 31, `${playing} packets`);
  await page.evaluate(() => (window.view.style.marginTop = "2000px"));
  assert.equal(await page.evaluate(() => window.packetsIn(10).then(() => window.packetsIn(30))), 0);
  const time = await page.evaluate(
    () => (window.view.pause(), (window.view.style.marginTop = 0), window.view.currentTime),
  );
  assert.notEqual(time, 0.6);
  await awaitBox(page, "paused", is([85 + 15 * time, 60, 114 + 15 * time, 89]), isGreen);
  assert.equal(await page.evaluate(() => window.packetsIn(30)), 0);
  assert(await page.evaluate(() => window.packets.every((wasTransferred) => wasTransferred)));
});

test("it follows its size and the pixel ratio, picks in CSS pixels, and keeps names as text", async (context) => {
  const page = await rig.open(context, { deviceScaleFactor: 2 });
  const name = '<img src=x onerror="window.isHacked = true">';
  await showSquare(page, { src: write("names.gltf", JSON.stringify(square(name))) });
  const picture = await awaitBox(page, "ratio", is([170, 120, 229, 179]));
  assert.deepEqual(
    [pixel(picture, 169, 150), pixel(picture, 170, 150)],
    [[0x3c, 0x3f, 0x44], pixel(picture, 200, 150)],
  );

  const click = async (x, y) => {
    await page.evaluate(
      () => void (window.picked = new Promise((resolve) => window.view.addEventListener("pick", resolve))),
    );
    await page.mouse.click(x, y);
    return page.evaluate(() =>
      window.picked.then(({ detail: hit }) => hit && [hit.name, hit.position, hit.object === window.view.object]),
    );
  };
  const [found, [x, y], isItsObject] = await click(110, 70);
  assert(found === name && isItsObject && Math.abs(x - 0.68) < 0.05 && Math.abs(y - 0.32) < 0.05, `${x}, ${y}`);
  assert.equal(await click(10, 10), null);

  await page.evaluate(() => (window.view.style = "width: 300px; height: 100px"));
  await awaitBox(page, "resized", is([280, 80, 319, 119]));
  await page.evaluate(async () => {
    window.view.hidden = true;
    await new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame));
    window.view.variant = "Green";
    await window.view.scene.flush();
    window.view.hidden = false;
  });
  await awaitBox(page, "shown-again", is([280, 80, 319, 119]), isGreen);

  const hostile = { ...square(), extensionsRequired: [name] };
  assert.match(await show(page, { src: write("hostile.gltf", JSON.stringify(hostile)) }), /requires <img/);
  assert((await message(page)).includes(name));
  assert.deepEqual(await page.evaluate(() => [window.isHacked, window.view.shadowRoot.querySelector("img")]), [
    undefined,
    null,
  ]);
});

test("the page shows through a transparent background, and edges blend with it", async (context) => {
  const page = await rig.open(context);
  await page.evaluate(() => (document.body.style.background = "#0000ff"));
  await showSquare(page, { background: "transparent" });
  await page.evaluate(() => (window.view.object.position = [1 / 30, 0, 0]));
  const picture = await awaitScreen(page, "transparent", (picture) => pixel(picture, 85, 75)[2] > 80);
  const [[red, , blue], [fullRed, , fullBlue]] = [pixel(picture, 85, 75), pixel(picture, 100, 75)];
  assert.deepEqual(pixel(picture, 5, 5), [0, 0, 255]);
  assert(Math.abs(red - fullRed / 2) < 10 && Math.abs(blue - (fullBlue + 255) / 2) < 10, `${red}, ${blue}`);
});

test("a failed download and a broken file say so in the page, and a good file then loads", async (context) => {
  const page = await rig.open(context);
  const robot = readFileSync(join(support.ROOT, "assets/robot.glb"));
  const closed = await support.serve({ "/": support.SCRATCH });
  context.after(closed.close);
  await show(page, { src: SQUARE });
  for (const [src, expected] of [
    ["/files/nothing.glb", /^nothing.glb could not be downloaded: the server answered 404/],
    [`${closed.url}/square.gltf`, /^square.gltf could not be downloaded: .*CORS/],
    [write("cut.glb", robot.subarray(0, 5000)), /^cut.glb: .*(cut short|ends)/],
    [write("page.glb", "<!DOCTYPE html><p>Sign in"), /^page.glb: it is HTML/],
    [write("lone.gltf", JSON.stringify(squareWithFiles("lost.bin", "lost.png"))), /^lone.gltf: .*lost.bin.*404/s],
  ]) {
    assert.match(await page.evaluate((src) => ((window.view.src = src), window.outcome(window.view)), src), expected);
    assert.match(await message(page), expected);
  }
  await screen(page, "message");
  // Of two in a row, only the last counts.
  const outcome = page.evaluate(
    (src) => ((window.view.src = "/robot.glb"), (window.view.src = src), window.outcome(window.view)),
    SQUARE,
  );
  assert.deepEqual([await outcome, await message(page)], ["load", ""]);
  assert.deepEqual(await page.evaluate(() => window.view.scene.bounds()), [
    [-1, -1, 0],
    [1, 1, 0],
  ]);
  assert.match(await show(page, { src: SQUARE, variant: "Mauve" }), /no variant "Mauve"; there is "Green"/);
  await page.evaluate(() => (window.view.variant = "Green"));
  assert.equal(await message(page), "");
  page.complaints = page.complaints.filter((complaint) => !complaint.includes("CORS"));
});

test("without WebGPU, without an adapter and without its module, it says so in the page", async (context) => {
  const page = await rig.open(context);
  await page.route("**/proscenium.wasm", (route) => route.abort());
  assert.match(await show(page, { src: SQUARE }), /renderer could not be downloaded/);
  await page.evaluate(() => delete Navigator.prototype.gpu);
  assert.match(await show(page, { src: SQUARE }), /needs WebGPU, which this browser does not have/);
  assert.match(await message(page), /WebGPU/);

  const browser = await support.launch(["--disable-gpu"]);
  context.after(() => browser.close());
  const plain = await browser.newPage();
  await plain.goto(
    rig.server.url +
      write("plain.html", `<script type=module src=/proscenium.js></script><proscenium-view src=${SQUARE}>`),
  );
  assert.match(await plain.getByRole("alert").innerText(), /no graphics adapter.*WebGPU/);
});

test("it loads from another origin, keeps its scene when it is moved, and stops its worker when it is taken out", async (context) => {
  const other = await support.serve({ "/": support.SITE }, { "Access-Control-Allow-Origin": "*" });
  context.after(other.close);
  const page = await rig.open(
    context,
    {},
    write("other.html", `<link rel=icon href=data:,><script type=module src=${other.url}/proscenium.js></script>`),
  );
  assert.equal(await show(page, { src: SQUARE }), "load");
  assert(other.sent.some((file) => file.endsWith("proscenium.wasm")));
  const isKept = await page.evaluate(async () => {
    const { scene } = window.view;
    document.body.appendChild(document.createElement("div")).append(window.view);
    await scene.flush();
    return scene === window.view.scene;
  });
  assert(isKept);
  const stopped = new Promise((resolve) => page.workers()[0].on("close", resolve));
  await page.evaluate(() => window.view.remove());
  await stopped;
  assert.equal(await page.evaluate(() => (document.body.append(window.view), window.outcome(window.view))), "load");
  assert(width(boxAround(await screen(page, "put-back"), isRed)) > 50);
});

test("it loads once it is in the page, says each mistake once, and is collected after it has gone", async (context) => {
  const page = await rig.open(context);
  const heard = await page.evaluate(async (src) => {
    const [view, heard] = [document.createElement("proscenium-view"), []];
    view.addEventListener("error", ({ message }) => heard.push(message));
    view.src = src;
    view.scene.add(window.ps.Mesh.box());
    document.body.append(view);
    heard.push(await window.outcome(view));
    view.background = "red";
    view.background = "red";
    view.remove();
    view.src = "/robot.glb";
    document.body.append(view);
    await new Promise((resolve) => view.addEventListener("load", resolve));
    heard.push(view.model.clips[0].name);
    window.gone = new WeakRef(view.scene);
    view.remove();
    return heard;
  }, SQUARE);
  assert.deepEqual(heard, ["load", 'there is no background "red"; there is "transparent", "environment"', "Walk"]);
  await page.requestGC();
  await page.requestGC();
  assert.equal(await page.evaluate(() => window.gone.deref()), undefined);
});

test("a robot's folder gives each link its own file, though others have the same name", async (context) => {
  const page = await rig.open(context);
  await show(page, { src: SQUARE });
  const bounds = await page.evaluate(async () => {
    const triangle = (size) => `v 0 0 0\nv ${size} 0 0\nv 0 ${size} 0\nf 1 2 3\n`;
    const visual = '<visual><geometry><mesh filename="package://arm/meshes/visual/link.obj"/></geometry></visual>';
    window.view.open([
      new File([triangle(9)], "arm/meshes/collision/link.obj"),
      new File([triangle(2)], "arm/meshes/visual/link.obj"),
      new File([`<robot name="arm"><link name="base">${visual}</link></robot>`], "arm/urdf/arm.urdf"),
    ]);
    return [await window.outcome(window.view), (await window.view.scene.bounds())[1]];
  });
  assert.deepEqual(bounds, ["load", [2, 2, 0]]);
});
