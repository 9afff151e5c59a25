// The object `t` that a Whisker test receives.
/* global AssertionError, AssumptionError, STEP_MS, Sprite, checks, coverageOf, vmViews */
/* exported makeDriver */

function running({ runs }) {
  const run = (isOver, ms, steps = ms === undefined ? Infinity : ms / STEP_MS) =>
    runs.run(isOver, steps);
  const runForSteps = async (steps) => (await run(null, undefined, steps)) / STEP_MS;
  const cancelRun = () => void (runs.isRunning = false);
  const runTime = () => runs.steps * STEP_MS;
  const totalTime = () => runs.totalSteps * STEP_MS;
  return {
    run,
    runForTime: (ms) => run(null, ms),
    runUntil: (isOver, ms) => run(isOver, ms),
    async runUntilChanges(read, ms) {
      const first = read();
      return run(() => read() !== first, ms);
    },
    runForSteps,
    wait: async (steps) => void (await runForSteps(steps)),
    cancelRun,
    cancelScratchRun: cancelRun,
    isRunning: () => runs.isRunning,
    isScratchRunning: () => runs.isRunning,
    getRunStepsExecuted: () => runs.steps,
    getTotalStepsExecuted: () => runs.totalSteps,
    getRunTimeElapsed: runTime,
    getRealRunTimeElapsed: runTime,
    getTotalTimeElapsed: totalTime,
    getTotalRealTimeElapsed: totalTime,
    getAccelerationFactor: () => 1,
  };
}

function hooking({ runs }) {
  const { callbacks, constraints } = runs;
  return {
    addCallback: (action, afterStep, name) =>
      callbacks.create(action, { afterStep: Boolean(afterStep), name }),
    reAddCallback: (callback) => callbacks.add(callback),
    removeCallback: (callback) => callbacks.delete(callback),
    clearCallbacks: () => callbacks.clear(),
    addConstraint: (action, name) => constraints.create(action, { name, error: null }),
    reAddConstraint: (constraint) => constraints.add(constraint),
    removeConstraint: (constraint) => constraints.delete(constraint),
    clearConstraints: () => constraints.clear(),
    onConstraintFailure: (mode) => (runs.onFailure = mode || runs.onFailure),
    onSpriteMoved: (listener) => runs.listen("moved", listener),
    onSpriteVisualChange: (listener) => runs.listen("looks", listener),
    onSayOrThink: (listener) => runs.listen("said", listener),
    onVariableChange: (listener) => runs.listen("variable", listener),
  };
}

function looking({ host, cast, targets, data, inputs }) {
  const getSprites = (test, skipStage = true) =>
    cast
      .all()
      .filter((each) => !(skipStage && each.isStage))
      .filter(test || (() => true));
  const getSpritesAtPoint = (x, y) =>
    getSprites((each) => each.isPointInBounds(x, y)).sort((a, b) => b.layerOrder - a.layerOrder);
  function variable(owner, name) {
    const target = targets.named(owner);
    if (!target) throw new TypeError(`there is no sprite ${owner}`);
    return Object.values(data.of(targets.serialOf(target))).find((each) => each.name === name);
  }
  function setSpriteVariable(owner, name, value) {
    const found = variable(owner, name);
    if (found) found.value = value;
    return Boolean(found);
  }
  const originals = () => targets.all().filter((each) => each.isOriginal);
  return {
    getSprite: (name) => cast.named(name),
    getSprites,
    getStage: () => cast.get(0),
    getNewSprites: (test) => cast.fresh(test || (() => true)),
    getSpritesAtPoint,
    getSpriteAtPoint: (x, y) => getSpritesAtPoint(x, y)[0] ?? null,
    getRotationStyle: (name) => targets.named(name)?.rotationStyle,
    setVisibility: (name, visible) => targets.named(name)?.setVisible(visible),
    getSpriteVariable: (owner, name) => variable(owner, name)?.value,
    getGlobalVariable: (name) => variable("Stage", name)?.value,
    setSpriteVariable,
    setGlobalVariable: (name, value) => setSpriteVariable("Stage", name, value),
    getStageSize: () => ({ width: 480, height: 360 }),
    getAnswer: () => host.status().answer,
    isQuestionAsked: () => inputs.isAsked,
    isCoverageEnabled: () => true,
    getCoverage: () => coverageOf(originals(), host.blocks_run()),
  };
}

function acting({ host, targets, inputs, runs }) {
  const now = (data, name) => inputs.now(runs.isRunning ? runs.steps : 0, data, name);
  const key = (isDown) => (name, steps) =>
    void now({ device: "keyboard", key: name, isDown, steps });
  const mouse = (data) => void now({ device: "mouse", ...data });
  return {
    keyPress: key(true),
    keyRelease: key(false),
    mouseMove: (x, y, steps) => mouse({ x: Math.trunc(x), y: Math.trunc(y), steps }),
    mouseDown: (isDown) => mouse({ isDown }),
    mouseDownForSteps: (steps = 1) => mouse({ isDown: true, steps }),
    clickSprite(name) {
      const target = targets.named(name);
      if (target) host.start_hats("event_whenthisspriteclicked", null, targets.serialOf(target));
    },
    clickStage: () => host.start_hats("event_whenstageclicked", null, 0),
    clickClone: ({ x, y }, steps = 1) => mouse({ x, y, isDown: true, steps }),
    clickCloneByCoords(x, y, steps = 1) {
      if (targets.all().some((each) => each.x === x && each.y === y)) {
        mouse({ x, y, isDown: true, steps });
      }
    },
    dragSprite(name, x, y, cloneID) {
      const original = targets.named(name);
      const target = cloneID ? original.sprite.clones.find((c) => c.cloneID === cloneID) : original;
      target?.setXY(x, y, true, true);
    },
    typeText: (answer) => void now({ device: "text", answer }),
    sendSound: (volume, steps = 1) => void now({ device: "microphone", volume, steps }),
    resetMouse: () => inputs.resetMouse(),
    resetKeyboard: () => inputs.resetKeyboard(),
    getMousePos: () => (({ x, y }) => ({ x, y }))(inputs.mouse),
    isMouseDown: () => inputs.mouse.isDown,
    isKeyDown: (name) => inputs.isKeyDown(name),
    inputImmediate: now,
    addInput: (offset, data, name) => inputs.add(offset, data, name),
    addInputs(list) {
      for (const { time, steps = time / STEP_MS, input } of list) inputs.add(steps, input);
    },
    reAddInput: (offset, input) => inputs.reAdd(offset, input),
    removeInput: (input) => inputs.remove(input),
    clearInputs: () => inputs.clear(),
  };
}

function randomising({ cast, chance, randomInputs }) {
  return {
    seedScratch: (seed) => void (seed !== "" && chance.restart(seed)),
    registerRandomInputs: (records) => randomInputs.register(records),
    clearRandomInputs: () => void (randomInputs.choices = []),
    setRandomInputInterval: (ms) => void (randomInputs.interval = ms),
    detectRandomInputs: (ranges) => randomInputs.detect(cast.all(), ranges),
  };
}

function makeDriver(parts, log) {
  const { host, inputs, runs, views } = parts;
  let hasEnded = false;
  const isProjectRunning = () => !hasEnded && host.status().running;
  const driver = {
    ...running(parts),
    ...hooking(parts),
    ...looking(parts),
    ...acting(parts),
    ...randomising(parts),
    log,
    isProjectRunning,
    isWhiskerRunning: isProjectRunning,
    greenFlag: () => host.press_flag(),
    end() {
      [hasEnded, runs.isRunning] = [true, false];
      host.stop();
      runs.listeners = {};
      inputs.resetMouse();
      inputs.resetKeyboard();
    },
  };
  // What a listener throws during one of these comes out of the call.
  for (const name of ["dragSprite", "setVisibility", "greenFlag", "typeText", "end"]) {
    const call = driver[name];
    driver[name] = (...given) => {
      call(...given);
      if (!runs.isStepping) runs.rethrow();
    };
  }
  const assert = views.watch("t.assert", checks(AssertionError));
  const assume = views.watch("t.assume", checks(AssumptionError));
  views.watch("sprite", Sprite.prototype);
  return views.watch("t", { ...driver, assert, assume, ...vmViews(parts, driver) });
}
