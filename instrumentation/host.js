// Hosts Scratch, as bare bundles or as the whole editor, cut off from the outside world.
// With an `audioEngine` of ours the run is in lockstep; without one, Scratch runs itself.

import { scratchAudioEngine } from "./audio.js";
import { BrowserError, SetupError, need, onReset } from "./hooks.js";

let scriptsLoaded = null;

async function loadScripts(urls) {
  const load = (src) =>
    new Promise((onload, reject) => {
      const onerror = () => reject(new BrowserError(`cannot load ${src}`));
      // A script that throws still counts as loaded.
      addEventListener("error", ({ message, filename, lineno }) => {
        if (filename.endsWith(src)) reject(new SetupError(`${src}, line ${lineno}: ${message}`));
      });
      const script = Object.assign(document.createElement("script"), { src, onload, onerror });
      document.head.append(script);
    });
  await Promise.all(urls.map(load));
}

function cutOffNetwork(vm, storage) {
  const scratchFetch = () => Promise.reject(new Error("there is no network"));
  const value = { ...need(storage, "scratchFetch"), scratchFetch };
  Object.defineProperty(storage, "scratchFetch", { value });
  vm.attachStorage(storage);
  // As a pupil's browser is, whatever this machine is plugged into.
  Object.defineProperty(navigator, "onLine", { value: true, configurable: true });
}

async function bareEditor(options, audioEngine) {
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.style = "display: block; width: 480px; height: 360px";
  const vm = new (need(window, "VirtualMachine"))();
  const storageModule = need(window, "ScratchStorage");
  const svgRenderer = need(window, "ScratchSVGRenderer");
  cutOffNetwork(vm, new (storageModule.ScratchStorage ?? storageModule)());
  vm.attachRenderer(new (need(window, "ScratchRender"))(canvas));
  const { gl } = vm.renderer;
  onReset(() => {
    gl.getExtension("WEBGL_lose_context").loseContext();
    canvas.remove();
  });
  // As if the browser's question about the camera were never answered.
  vm.setVideoProvider({ enableVideo: () => new Promise(() => {}), disableVideo() {}, getFrame: () => null });
  vm.attachV2BitmapAdapter(new (need(svgRenderer, "BitmapAdapter"))());
  vm.attachAudioEngine(audioEngine ?? (await scratchAudioEngine(options.audio)));
  // This puts Scratch's fonts into the document.
  need(svgRenderer, "inlineSvgFonts")("");
  return vm;
}

async function wholeEditor(options, audioEngine) {
  const gui = need(window, "GUI");
  const container = document.body.appendChild(document.createElement("div"));
  container.style = "position: fixed; inset: 0";
  const state = new (need(gui, "EditorState"))({ locale: "en", isPlayerOnly: options.hand });
  const vm = need(need(state.store.getState(), "scratchGui"), "vm");
  // The GUI must not step the VM before the flag, and only saved monitors exist.
  vm.start = () => vm.runtime.emit("RUNTIME_STARTED");
  need(vm, "monitorBlockListener");
  vm.monitorBlockListener = () => {};
  if (audioEngine) {
    vm.attachAudioEngine(audioEngine);
    vm.initialized = true;
  }
  gui.setAppElement(container);
  // With no project id the GUI loads no default project, whose removal would raise the clone limit.
  await new Promise((onVmInit) => {
    need(gui, "createStandaloneRoot")(state, container).render({ canSave: false, onVmInit });
  });
  cutOffNetwork(vm, vm.runtime.storage);
  return vm;
}

export async function startEditor(options, audioEngine) {
  await (scriptsLoaded ??= loadScripts(options.bundles));
  const vm = await (options.gui ? wholeEditor : bareEditor)(options, audioEngine);
  vm.setCompatibilityMode(true);
  vm.runtime.currentStepTime = 1000 / 30;
  return vm;
}
