// `t.vm` and `t.vmWrapper`.
/* global STEP_MS */
/* exported vmViews */

function devicesView(views, inputs) {
  const { host } = inputs;
  return views.strict("runtime.ioDevices", {
    keyboard: views.strict("ioDevices.keyboard", {
      getKeyIsDown: (key) => host.is_key_down(key ?? "undefined"),
      postData: (data) => inputs.postKey(data),
    }),
    mouse: views.strict("ioDevices.mouse", {
      getScratchX: () => inputs.mouse.x,
      getScratchY: () => inputs.mouse.y,
      getIsDown: () => inputs.mouse.isDown,
      postData({ x, y, canvasWidth, canvasHeight, isDown }) {
        inputs.postMouse(480 * (x / canvasWidth - 0.5), 360 * (0.5 - y / canvasHeight), isDown);
      },
    }),
  });
}

function runtimeView({ host, views, targets, inputs, runs }, buttons) {
  return views.strict("vm.runtime", {
    get targets() {
      return views.closed("vm.runtime.targets", targets.all());
    },
    get stepsExecuted() {
      return runs.ownSteps;
    },
    currentStepTime: STEP_MS,
    ioDevices: devicesView(views, inputs),
    getTargetForStage: () => targets.get(0),
    getSpriteTargetByName: (name) => [targets.named(name)].find((each) => !each?.isStage),
    getTargetById: (id) => targets.all().find((each) => each.id === id),
    startHats(opcode, fields, target) {
      const [option] = Object.values(fields ?? {});
      const wanted = option === undefined ? null : String(option).toUpperCase();
      host.start_hats(String(opcode), wanted, targets.serialOf(target) ?? null);
    },
    emit(event, answer) {
      if (event !== "ANSWER") views.lack(`vm.runtime.emit("${event}")`);
      inputs.answer(answer);
    },
    ...buttons,
  });
}

function vmViews(parts, driver) {
  const { host, views, targets } = parts;
  const buttons = { greenFlag: driver.greenFlag, stopAll: () => host.stop() };
  const runtime = (targets.runtime = runtimeView(parts, buttons));
  const vm = views.strict("vm", {
    runtime,
    ...buttons,
    postIOData: (device, data) => runtime.ioDevices[device].postData(data),
  });
  // The driver has each of these under the same name.
  const part = (label, pattern, more) =>
    views.strict(label, {
      ...Object.fromEntries(Object.entries(driver).filter(([name]) => pattern.test(name))),
      ...more,
    });
  const vmWrapper = part("vmWrapper", /^(run|wait|greenFlag|end)|Elapsed|Executed|Global|Answer/, {
    vm,
    accelerationFactor: 1,
    getTargetBySpriteName: (name) => targets.named(name),
    sprites: part("vmWrapper.sprites", /^(get|set|on).*(Sprite|Stage$)/),
    inputs: part("vmWrapper.inputs", /^(key|mouse|click|drag|type|send)|Input|Mouse|Key/),
  });
  return { vm, vmWrapper };
}
