// What adding and moving separate objects costs the page's thread, here and in three.js's WebGPU renderer.
//     node web/bench/objects.js [COUNT] [FRAMES]
//
// Both sides get the same cubes, one material, one sun without shadows and a canvas of 320 × 180 with no antialiasing. Each
// object is added and moved by a call of its own, and each frame is drawn to its end before the next starts. The time is the
// thread's CPU time in all its tasks, as Chromium counts it, so it includes garbage collection and leaves out waiting.

import { join } from "node:path";

import { launch, SCRATCH, serve, SITE } from "../tests/support.js";

const [count = 100_000, frames = 5] = process.argv.slice(2).map(Number);

/** Each runs in the page, and returns its two steps. `place(index, frame)` is an object's position. */
const SIDES = {
  async proscenium(canvas, count, place, threading = "threaded") {
    const { Camera, Material, Mesh, Scene } = await import("/proscenium.js");
    const scene = new Scene({ canvas, threading, antialias: false, shadows: false, environment: false });
    scene.addSun({ direction: [-1, -2, -3], shadows: false });
    scene.camera = Camera.lookAt({ eye: [0, 0, 130], target: [0, 0, 0], fov: 45, near: 0.1 });
    const [mesh, material, objects] = [Mesh.box(0.8), new Material({ color: [0.8, 0.4, 0.1], doubleSided: false }), []];
    scene.add(mesh, { material });
    await scene.flush();
    return {
      async add() {
        for (let index = 0; index < count; index++)
          objects.push(scene.add(mesh, { material, position: place(index, 0) }));
        await scene.flush();
      },
      async move(frame) {
        for (let index = 0; index < count; index++) objects[index].position = place(index, frame);
        await scene.flush();
      },
    };
  },

  async three(canvas, count, place) {
    const three = await import("/three/three.webgpu.js");
    const renderer = await new three.WebGPURenderer({ canvas, antialias: false }).init();
    if (!renderer.backend.isWebGPUBackend) throw new Error("three.js has fallen back to WebGL");
    const [scene, sun] = [new three.Scene(), new three.DirectionalLight(0xffffff, 3)];
    const camera = new three.PerspectiveCamera(45, canvas.width / canvas.height, 0.1, 1000);
    scene.background = new three.Color(0, 0, 0);
    sun.position.set(1, 2, 3);
    camera.position.set(0, 0, 130);
    const material = new three.MeshStandardMaterial({ color: new three.Color(0.8, 0.4, 0.1), roughness: 0.5 });
    const [geometry, objects] = [new three.BoxGeometry(0.8, 0.8, 0.8), []];
    const draw = async () => {
      renderer.render(scene, camera);
      await renderer.backend.device.queue.onSubmittedWorkDone();
    };
    scene.add(sun, new three.Mesh(geometry, material));
    await draw();
    return {
      async add() {
        for (let index = 0; index < count; index++) {
          objects.push(new three.Mesh(geometry, material));
          objects[index].position.fromArray(place(index, 0));
          scene.add(objects[index]);
        }
        await draw();
      },
      async move(frame) {
        for (let index = 0; index < count; index++) objects[index].position.fromArray(place(index, frame));
        await draw();
      },
    };
  },
};

/** A block that is all in view. */
function place(index, frame) {
  return [
    (index % 100) - 50 + Math.sin(frame + index) * 0.1,
    (Math.floor(index / 100) % 50) - 25,
    -Math.floor(index / 5000),
  ];
}

async function measure(server, name, side, threading) {
  const browser = await launch();
  const page = await browser.newPage();
  await page.goto(`${server.url}/blank`);
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const timed = async (step) => {
    const spent = async () =>
      (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value;
    const [before, started] = [await spent(), performance.now()];
    await page.evaluate(step);
    return [((await spent()) - before) * 1000, performance.now() - started];
  };
  await page.evaluate(`(async () => {
    const canvas = Object.assign(document.body.appendChild(document.createElement("canvas")), { width: 320, height: 180 });
    window.steps = await ({ ${SIDES[side]} }).${side}(canvas, ${count}, ${place}, ${JSON.stringify(threading)});
  })()`);
  const [add, moves] = [await timed("steps.add()"), []];
  for (let frame = 1; frame <= frames; frame++) moves.push(await timed(`steps.move(${frame})`));
  await page.locator("canvas").screenshot({ path: join(SCRATCH, `bench-${name}.png`), timeout: 0 });
  await browser.close();
  const median = (column) => moves.map((times) => times[column]).sort((a, b) => a - b)[frames >> 1];
  const rounded = (milliseconds) => Number(milliseconds.toFixed(1));
  return {
    "add: page's thread": rounded(add[0]),
    "move: page's thread": rounded(median(0)),
    "add: until drawn": rounded(add[1]),
    "move: until drawn": rounded(median(1)),
  };
}

const server = await serve({ "/three/": join(import.meta.dirname, "../node_modules/three/build"), "/": SITE });
console.log(`${count} objects, in ms. A move is the median of ${frames} frames.`);
console.table({
  "Proscenium, worker": await measure(server, "worker", "proscenium", "threaded"),
  "Proscenium, inline": await measure(server, "inline", "proscenium", "inline"),
  "three.js": await measure(server, "three", "three"),
});
server.close();
