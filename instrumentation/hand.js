// Hears what a person does on the project page, as entries of an input script.

import { KEYS } from "./devices.js";
import { wrap } from "./hooks.js";

const NAMES = new Map(Object.entries(KEYS).map(([name, key]) => [key, name]));

function entryFor(device, data) {
  if (device === "mouseWheel") return { wheel: data.deltaY };
  if (device === "mouse") return { mouse: [data.x - 240, 180 - data.y], down: data.isDown };
  const key = device === "keyboard" ? (NAMES.get(data.key) ?? String(data.key)) : "";
  // Scratch drops the other keys with long names, such as Shift.
  return key.length === 1 || key in KEYS ? { key, down: data.isDown } : null;
}

export function watchHand(vm, recorder, listener) {
  const { runtime } = vm;
  wrap(vm, "postIOData", (post) => (device, data) => {
    const entry = entryFor(device, data);
    if (entry) listener(entry);
    post.call(vm, device, data);
  });
  runtime.prependListener("ANSWER", (answer) => listener({ answer }));
  for (const [method, button] of Object.entries({ greenFlag: "flag", stopAll: "stop" })) {
    wrap(vm, method, (press) => () => {
      listener({ button });
      press.call(vm);
    });
  }

  // A slider writes its variable directly, while its event passes through the page.
  const values = () =>
    recorder.devices.sliders.layouts.map(({ target, variable }) => ({
      variable,
      target,
      value: recorder.devices.variable(target, variable)?.value,
    }));
  for (const type of ["input", "change"]) {
    let before = [];
    addEventListener(type, () => (before = values()), { capture: true });
    addEventListener(type, () =>
      values()
        .filter(({ value }, at) => !Object.is(value, before[at].value))
        .forEach(listener),
    );
  }

  // Another size of stage, or turbo mode, would not be in the recording.
  wrap(vm, "setTurboMode", () => () => {});
  const style = document.head.appendChild(document.createElement("style"));
  style.textContent = `[class*="stage-header_stage-button"] { visibility: hidden }`;
}
