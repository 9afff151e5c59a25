// Loads a project into the VM, and waits until every costume is ready.

import { settingTimers } from "./clock.js";
import { need, wrap } from "./hooks.js";

export async function loadProject(vm, url) {
  const { renderer } = vm.runtime;
  // An extension that the release lacks is looked for in a worker, which the editor has no code for.
  wrap(vm.extensionManager, "loadExtensionURL", (load) => (id) => {
    const { Worker } = window;
    window.Worker = function () {
      throw new Error(`Scratch has no extension called ${id}`);
    };
    try {
      return settingTimers(id === "makeymakey" ? "tick" : null, () => load.call(vm.extensionManager, id));
    } finally {
      window.Worker = Worker;
    }
  });

  // The loader swallows errors from costumes, so a hook that fails there is kept for later.
  const costumes = [];
  need(renderer, "_allSkins");
  need(renderer, "_nextSkinId");
  wrap(renderer, "createSVGSkin", (create) => (...args) => {
    const id = renderer._nextSkinId;
    const created = create.apply(renderer, args);
    const drawn = new Promise((resolve) => {
      const image = need(renderer._allSkins[id], "_svgImage");
      image.addEventListener("load", resolve);
      image.addEventListener("error", resolve);
    });
    // Later releases answer with a promise, which is rejected for a costume that is no SVG.
    costumes.push(
      Promise.resolve(created).then(
        () => drawn,
        () => {},
      ),
    );
    return created;
  });

  // Some costumes are measured as they load, and must not race their fonts.
  const fonts = Promise.all([...document.fonts].map((font) => font.load().catch(() => {})));
  const [response] = await Promise.all([fetch(url), fonts]);
  try {
    await vm.loadProject(await response.arrayBuffer());
  } catch (refusal) {
    throw new Error(`it refuses the file: ${describe(refusal)}`, { cause: refusal });
  }
  await Promise.all(costumes);
}

function describe(refusal) {
  if (typeof refusal !== "string") return refusal?.message ?? JSON.stringify(refusal);
  if (!refusal.startsWith("{")) return refusal;
  const { sb2Errors, sb3Errors } = JSON.parse(refusal);
  const first = sb3Errors?.find((error) => error.dataPath) ?? sb2Errors?.[0];
  return first ? `${first.dataPath} ${first.message}` : refusal;
}
