// Hosts a project in the editor's own VM, renderer and storage, cut off from the outside world.

import { need, wrap } from "./hooks.js";

const BUILT_IN_EXTENSION =
  /^(pen|music|text2speech|translate|videoSensing|makeymakey|wedo2|microbit|ev3|boost|gdxfor)$/;

export function loadScripts(urls) {
  const load = (src) =>
    new Promise((onload, reject) => {
      const onerror = () => reject(new Error(`cannot load ${src}`));
      document.head.append(
        Object.assign(document.createElement("script"), { src, onload, onerror }),
      );
    });
  return Promise.all(urls.map(load));
}

export function bareEditor(audioEngine) {
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.style = "display: block; width: 480px; height: 360px";
  const vm = new window.VirtualMachine();
  const storage = new window.ScratchStorage.ScratchStorage();
  const scratchFetch = () => Promise.reject(new Error("there is no network"));
  Object.defineProperty(storage, "scratchFetch", {
    value: { ...storage.scratchFetch, scratchFetch },
  });
  vm.attachStorage(storage);
  vm.attachRenderer(new window.ScratchRender(canvas));
  vm.attachV2BitmapAdapter(new window.ScratchSVGRenderer.BitmapAdapter());
  vm.attachAudioEngine(audioEngine);
  vm.setCompatibilityMode(true);
  vm.runtime.currentStepTime = 1000 / 30;
  return vm;
}

/** Resolves when every costume has loaded, or failed to. */
export async function loadProject(vm, url) {
  const { renderer } = vm.runtime;
  // Any other extension would be fetched as code. Left out, its blocks are simply unknown.
  wrap(
    vm.extensionManager,
    "loadExtensionURL",
    (load) => (id) =>
      BUILT_IN_EXTENSION.test(id) ? load.call(vm.extensionManager, id) : Promise.resolve(),
  );

  const images = [];
  wrap(renderer, "createSVGSkin", (create) => (...args) => {
    const id = create.apply(renderer, args);
    const image = need(renderer._allSkins[id], "_svgImage");
    images.push(
      new Promise((resolve) => {
        image.addEventListener("load", resolve);
        image.addEventListener("error", resolve);
      }),
    );
    return id;
  });

  // Some costumes are measured as they load, and must not race their fonts.
  window.ScratchSVGRenderer.inlineSvgFonts("");
  const fonts = Promise.all([...document.fonts].map((font) => font.load().catch(() => {})));
  const [response] = await Promise.all([fetch(url), fonts]);
  try {
    await vm.loadProject(await response.arrayBuffer());
  } catch (refusal) {
    throw new Error(`it refuses the file: ${describe(refusal)}`, { cause: refusal });
  }
  await Promise.all(images);
}

function describe(refusal) {
  if (typeof refusal !== "string") return refusal?.message ?? JSON.stringify(refusal);
  if (!refusal.startsWith("{")) return refusal;
  const { sb2Errors, sb3Errors } = JSON.parse(refusal);
  const first = sb3Errors?.find((error) => error.dataPath) ?? sb2Errors?.[0];
  return first ? `${first.dataPath} ${first.message}` : refusal;
}
