// The object `t` that a Whisker test receives.
/* global AssertionError, AssumptionError, checks, Cast, STEP_MS, Inputs, RandomInputs, Runs */
/* exported makeDriver */

const STAGE_SIZE = { width: 480, height: 360 };
const everything = () => true;

function seedNumber(seed) {
  const whole = Number.parseInt(seed, 10);
  const codes = () =>
    String(seed)
      .split("")
      .reduce((sum, each) => sum + each.charCodeAt(0), 0);
  return (Number.isNaN(whole) ? codes() : whole) >>> 0;
}

function running(runs) {
  // 1000 / 30 is a little over the truth, so a whole number of steps never rounds up.
  const run = async (isOver, ms, steps) =>
    STEP_MS * (await runs.run(isOver, steps ?? (ms ?? Infinity) / STEP_MS));
  const runForSteps = (steps) => runs.run(null, steps);
  const runTime = () => runs.steps * STEP_MS;
  const totalTime = () => runs.totalSteps * STEP_MS;
  return {
    run,
    runForTime: (ms) => run(null, ms),
    runUntil: (isOver, ms) => run(isOver, ms),
    runUntilChanges(read, ms) {
      const first = read();
      return run(() => read() !== first, ms);
    },
    runForSteps,
    wait: runForSteps,
    cancelRun: () => runs.cancel(),
    cancelScratchRun: () => runs.cancel(),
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

function hooking(runs) {
  const { callbacks, constraints } = runs;
  const reAdd = (hook) => (hook.enable(), hook);
  return {
    addCallback: (action, afterStep = false, name = null) =>
      callbacks.create(action, { afterStep: Boolean(afterStep), name }),
    reAddCallback: reAdd,
    removeCallback: (callback) => callbacks.delete(callback),
    clearCallbacks: () => callbacks.clear(),
    addConstraint: (action, name = null) => constraints.create(action, { name, error: null }),
    reAddConstraint: reAdd,
    removeConstraint: (constraint) => constraints.delete(constraint),
    clearConstraints: () => constraints.clear(),
    onConstraintFailure: (mode) => void (runs.onFailure = mode),
    onSpriteMoved: (listener) => runs.listen("moved", listener),
    onSpriteVisualChange: (listener) => runs.listen("looks", listener),
    onSayOrThink: (listener) => runs.listen("said", listener),
    onVariableChange: (listener) => runs.listen("variable", listener),
  };
}

function looking(host, cast) {
  const getSprites = (test, skipStage = true) =>
    cast.all().filter((each) => !(skipStage && each.isStage) && (test ?? everything)(each));
  const getSpritesAtPoint = (x, y) =>
    getSprites((each) => each.isPointInBounds(x, y)).sort((a, b) => b.layerOrder - a.layerOrder);
  const value = (sprite, name) => sprite?.getVariable(name)?.getScratchVariable().value;
  function setValue(sprite, name, given) {
    const found = Boolean(sprite?.getVariable(name));
    if (found) host.set_variable(sprite.id, name, given);
    return found;
  }
  return {
    getSprite: (name) => cast.named(name),
    getSprites,
    getStage: () => cast.get(0),
    getNewSprites: (test) => cast.fresh(test ?? everything),
    getSpritesAtPoint,
    getSpriteAtPoint: (x, y) => getSpritesAtPoint(x, y)[0] ?? null,
    getRotationStyle: (name) => cast.named(name).rotationStyle,
    setVisibility: (name, visible) => cast.named(name).setVisible(visible),
    getSpriteVariable: (sprite, name) => value(cast.named(sprite), name),
    getGlobalVariable: (name) => value(cast.get(0), name),
    setSpriteVariable: (sprite, name, given) => setValue(cast.named(sprite), name, given),
    setGlobalVariable: (name, given) => setValue(cast.get(0), name, given),
    getStageSize: () => ({ ...STAGE_SIZE }),
    getAnswer: () => host.status().answer,
    isQuestionAsked: () => host.status().asking,
    isProjectRunning: () => host.status().running,
    isWhiskerRunning: () => host.status().running,
  };
}

function acting(host, cast, inputs) {
  const key = (isDown) => (name, steps) =>
    inputs.now({ device: "keyboard", key: name, isDown, steps });
  const mouse = (data) => inputs.now({ device: "mouse", ...data });
  return {
    keyPress: key(true),
    keyRelease: key(false),
    mouseMove: (x, y, steps) => mouse({ x: Math.trunc(x), y: Math.trunc(y), steps }),
    mouseDown: (isDown) => mouse({ isDown }),
    mouseDownForSteps: (steps = 1) => mouse({ isDown: true, steps }),
    clickSprite(name) {
      if (cast.named(name)) host.start_click_hats(cast.named(name).id);
    },
    clickStage: () => host.start_click_hats(0),
    clickClone: ({ x, y }, steps = 1) => mouse({ x, y, isDown: true, steps }),
    clickCloneByCoords(x, y, steps = 1) {
      if (cast.all().some((each) => each.x === x && each.y === y)) {
        mouse({ x, y, isDown: true, steps });
      }
    },
    dragSprite: (name, x, y, cloneIndex) =>
      cast
        .named(name)
        ?.getClone(cloneIndex ?? 0)
        ?.setXY(x, y),
    typeText: (answer) => inputs.now({ device: "text", answer }),
    sendSound: () => inputs.now({ device: "microphone" }),
    resetMouse: () => inputs.resetMouse(),
    resetKeyboard: () => inputs.resetKeyboard(),
    getMousePos: () => ({ x: Math.round(inputs.mouse.x), y: Math.round(inputs.mouse.y) }),
    isMouseDown: () => inputs.mouse.isDown,
    isKeyDown: (name) => inputs.isKeyDown(name),
    inputImmediate: (data, name) => inputs.now(data, name),
    addInput: (offset, data, name) => inputs.add(offset, data, name),
    addInputs: (list) =>
      list.map(({ steps, time, input }) => inputs.add(steps ?? Math.ceil(time / STEP_MS), input)),
    reAddInput: (offset, input) => inputs.reAdd(offset, input),
    removeInput: (input) => inputs.remove(input),
    clearInputs: () => inputs.clear(),
  };
}

function randomising(cast, randomInputs, heeded) {
  const register = (list) => void randomInputs.choices.push(...list.map((data) => ({ data })));
  return {
    registerRandomInputs: register,
    clearRandomInputs: () => void (randomInputs.choices = []),
    setRandomInputInterval: (ms) => void (randomInputs.interval = ms),
    detectRandomInputs({ duration = [0, 200], xOffset = [-50, 50], yOffset = [-50, 50] } = {}) {
      const press = { isDown: "toggle", duration };
      const near = (name) => ({ sprite: cast.named(name), xOffset, yOffset });
      const anywhere = heeded.mouse ? [{ x: [-240, 240], y: [-180, 180] }] : [];
      register([
        ...heeded.keys.map((key) => ({ device: "keyboard", key, ...press })),
        ...[...heeded.clicked.map(near), ...anywhere].map((place) => ({
          device: "mouse",
          ...place,
          ...press,
        })),
        ...heeded.answers.map((answer) => ({ device: "text", answer })),
      ]);
    },
  };
}

function makeDriver(host, options, random, log) {
  const cast = new Cast(host);
  const inputs = new Inputs(host, cast);
  const randomInputs = new RandomInputs(inputs, random);
  const runs = new Runs(host, cast, [randomInputs, inputs], options.frames);
  return {
    assert: checks(AssertionError),
    assume: checks(AssumptionError),
    ...running(runs),
    ...hooking(runs),
    ...looking(host, cast),
    ...acting(host, cast, inputs),
    ...randomising(cast, randomInputs, options.heeded),
    log,
    greenFlag: () => host.press_flag(),
    seedScratch: (seed) => host.reseed(seedNumber(seed)),
    end() {
      runs.cancel();
      runs.listeners = {};
      host.stop();
      inputs.resetMouse();
      inputs.resetKeyboard();
    },
  };
}
