// Each call logs what it returns. whisker_calls.json has what Whisker logged, for each one alone.

const cat = (t) => t.getSprite("Cat");
const global = (t, name) => t.getGlobalVariable(name);

function outcome(action) {
  try {
    return action() ?? "nothing";
  } catch (error) {
    return error.name;
  }
}

async function after(t, key, steps, read) {
  t.keyPress(key, 1);
  await t.runForSteps(steps);
  return read?.();
}

/** How many steps the key's script takes to set `done`. */
async function stepsOf(t, key) {
  t.keyPress(key, 1);
  await t.runUntil(() => Number(global(t, "done")), 3000);
  return t.getRunStepsExecuted();
}

const CALLS = {
  // Time
  "a wait": (t) => stepsOf(t, "a"),
  "a timed saying": async (t) => [await stepsOf(t, "b"), cat(t).sayText],
  "a sound, whatever its pitch": (t) => stepsOf(t, "c"),
  "a sound that is missing": (t) => stepsOf(t, "d"),
  "a backdrop's scripts": (t) => stepsOf(t, "e"),
  "the timer, which the flag leaves alone": async (t) => {
    await t.runForSteps(10);
    t.greenFlag();
    return after(t, "f", 1, () => global(t, "n"));
  },
  "a glide that is dragged": async (t) => {
    const first = await after(t, "g", 6, () => cat(t).x);
    t.dragSprite("Cat", -100, 0);
    await t.runForSteps(5);
    return [first, cat(t).x].map((x) => x.toFixed(6));
  },
  "the steps that hooks see": async (t) => {
    const seen = [];
    for (const afterStep of [false, true]) {
      t.addCallback(() => void seen.push(t.getRunStepsExecuted()), afterStep);
    }
    t.addConstraint(() => seen.push(t.getRunStepsExecuted()));
    return [seen, Math.round(await t.runForTime(50))];
  },
  "whether scripts run": async (t) => [
    t.isProjectRunning(),
    await after(t, "f", 1, t.isProjectRunning),
    await after(t, "p", 1, t.isProjectRunning),
  ],
  "a timeout that is awaited": async (t) => {
    const order = [];
    clearTimeout(setTimeout(() => order.push("cleared"), 1));
    setTimeout((word) => order.push(word), 5, "early");
    await new Promise((resolve) => setTimeout(resolve, 50));
    return [order, t.getRunStepsExecuted()];
  },

  // Chance
  seeds: (t) =>
    [1, "1687936643989", 2 ** 31, -3, 0.5, "seed"].map((seed) => {
      t.seedScratch(seed);
      return Math.random();
    }),
  "a long stream": () => Array.from({ length: 3000 }, Math.random).reduce((a, b) => a + b),
  "what sayings and clones draw": (t) => after(t, "h", 1, () => [global(t, "n"), Math.random()]),
  "what waiting blocks draw": async (t) => [await stepsOf(t, "i"), Math.random()],
  "random inputs": async (t) => {
    t.registerRandomInputs([
      { device: "mouse", x: [-50, 50], y: [0, 9], isDown: "random", duration: [50, 200] },
      { device: "text", length: [2, 6], weight: 2 },
    ]);
    await t.runForSteps(40);
    return [t.getMousePos(), t.isMouseDown(), t.getAnswer()];
  },
  "detected inputs": async (t) => {
    t.detectRandomInputs();
    await t.runForSteps(30);
    return [..."abcdefghijklmnopq"].filter(t.isKeyDown).concat(t.getAnswer());
  },
  "a clone with its original's id": async (t) => {
    await after(t, "j", 1);
    return [t.getSprite("Wall") === undefined, t.getSprites().length];
  },

  // Sprites
  bounds: (t) => [cat(t).bounds, cat(t).bounds.width, cat(t).bounds.height],
  "old is a snapshot": async (t) => {
    await after(t, "g", 3);
    const { old } = cat(t);
    await t.runForSteps(3);
    return [Object.keys(old), (cat(t).old.x - old.x).toFixed(6), old.effects, old.sayText];
  },
  clones: async (t) => {
    t.getSprites();
    await after(t, "h", 1);
    const [twin] = cat(t).getNewClones();
    const raw = cat(t).getClone(1);
    t.dragSprite("Cat", 30, 40, 1);
    const seen = [twin.getClones()[0] === twin, twin.pos, twin.sayText, cat(t).getNewClones()];
    seen.push(raw.getLayerOrder(), raw.cloneID, typeof raw.sayText, raw === twin._target);
    t.greenFlag();
    return [...seen, twin.exists, twin.x, outcome(() => twin.isTouchingEdge())];
  },
  listeners: async (t) => {
    const heard = [];
    t.getSprites();
    t.onSpriteMoved(({ name }) => heard.push(`moved ${name}`));
    t.onSpriteVisualChange(({ visible }) => heard.push(`looks ${visible}`));
    cat(t).onMoved = (target) => heard.push(target.getName());
    t.dragSprite("Cat", 1, 1);
    t.setVisibility("Cat", false);
    cat(t)._target.setSize(50);
    t.onSpriteMoved(() => t.assert.fail());
    return [heard, outcome(() => t.dragSprite("Wall", 0, 0))];
  },
  "the pen of a sprite met in time": async (t) => {
    cat(t);
    await after(t, "k", 3);
    return [cat(t).isTouchingColor([0, 0, 255]), cat(t).layerOrder];
  },
  "the pen of a sprite met late": async (t) => {
    await after(t, "k", 1);
    cat(t);
    await t.runForSteps(2);
    return cat(t).isTouchingColor([0, 0, 255]);
  },
  costumes: (t) => {
    const { name, dataFormat, rotationCenterX } = cat(t).getCostumeByName(/2/);
    return [name, dataFormat, rotationCenterX, cat(t).getCostumeCount(), cat(t).currentCostumeName];
  },

  // Data
  "a list is live until it is emptied": async (t) => {
    const held = global(t, "log");
    await after(t, "l", 1);
    held.push(7);
    const seen = [...held, t.getStage().getList("log").valueAsNumber];
    await after(t, "m", 1);
    return [seen, held, global(t, "log")];
  },
  writes: (t) => {
    let heard = 0;
    t.onVariableChange(() => (heard += 1));
    t.getStage().getVariable("n").getScratchVariable().value = 2 ** 40;
    const found = [t.setGlobalVariable("log", [NaN, "🙂"]), t.setGlobalVariable("nothing", 1)];
    t.setSpriteVariable("Cat", "own", -Infinity);
    const lists = t.getStage().getLists();
    return [found, heard, global(t, "n"), lists[0].value, cat(t).getVariable("own").value];
  },

  // Inputs
  keys: (t) =>
    ["Left", "ArrowUp", "Space", " ", "Z", 1, "any", undefined].map((key) => {
      t.resetKeyboard();
      t.keyPress(key);
      return t.isKeyDown("any");
    }),
  "an offset that spans runs": async (t) => {
    t.addInput(3, { device: "keyboard", key: "z", isDown: true, duration: 50 });
    const seen = [];
    for (let run = 0; run < 7; run += 1) seen.push((await t.runForSteps(1), t.isKeyDown("z")));
    return seen;
  },
  "the mouse at odd places": (t) =>
    [5.9, NaN, 999, -240, undefined, -Infinity].map((x) => (t.mouseMove(x, 7), t.getMousePos().x)),
  "a press drags nothing": async (t) => {
    t.mouseDown(true);
    t.mouseMove(50, 50);
    await t.runForSteps(20);
    return cat(t).pos;
  },
  answers: async (t) => {
    t.typeText("early");
    const seen = [t.getAnswer(), await after(t, "n", 2, t.isQuestionAsked), cat(t).sayText];
    t.typeText("Ada");
    await t.runForSteps(1);
    return [...seen, t.isQuestionAsked(), global(t, "n")];
  },
  sound: async (t) => {
    t.sendSound(80, 3);
    await t.runForSteps(2);
    return [global(t, "done"), await after(t, "o", 1, () => global(t, "n"))];
  },

  // Assertions and constraints
  assertions: (t) => [
    outcome(() => t.assert.withinRange(undefined, 1, 1)),
    outcome(() => t.assert.withinRange(50, "5", 1)),
    outcome(() => t.assume.withinRange(9, 1, 1)),
    outcome(() => t.assume.ok(0)),
    outcome(() => t.assert.greater("x", 1)),
    outcome(() => t.assert.isEmpty("")),
    outcome(() => t.assert.isNotEmpty([])),
    outcome(() => t.assert.isTrue(1)),
    outcome(() => t.assert.matches("ab", "b$")),
    outcome(() => t.assert.matches("1", 1)),
  ],
  constraints: async (t) => {
    const modes = [t.onConstraintFailure(), t.onConstraintFailure("stop")];
    const late = t.addConstraint(() => t.assert.less(t.getRunStepsExecuted(), 2));
    await t.runForSteps(9);
    const seen = [t.getRunStepsExecuted(), late.isActive(), late.error.constraint];
    late.enable();
    t.addConstraint(() => t.assume.fail());
    return [modes, seen, late.error, await t.runForSteps(9).catch(({ name }) => name)];
  },

  // The VM
  blocks: (t) =>
    t.vm.runtime.targets.map(({ blocks }) => {
      const all = Object.values(blocks._blocks);
      const top = blocks.getBlock(blocks.getScripts()[0]);
      const shadows = all.filter(({ shadow }) => shadow);
      const typed = shadows.map(({ fields }) => Object.values(fields)[0].value);
      return [all.length, top.opcode, blocks.getBlock(top.next).opcode, typed.slice(-5)];
    }),
  "a target": (t) => {
    const target = t.vm.runtime.getSpriteTargetByName("Cat");
    target.setDirection(270);
    target.setCostume(3);
    target.setEffect("ghost", 30);
    target.goToBack();
    target.size = 70;
    const { direction, currentCostume, effects, layerOrder, size } = cat(t);
    const names = Object.values(target.variables).map(({ name }) => name);
    return [direction, currentCostume, effects.ghost, layerOrder, size, names, target.isSprite()];
  },
  "a broadcast": async (t) => {
    t.vm.runtime.startHats("event_whenbroadcastreceived", { BROADCAST_OPTION: "go" });
    await t.runForSteps(1);
    return global(t, "n");
  },
  coverage: async (t) => {
    await after(t, "a", 2);
    return [t.isCoverageEnabled(), t.getCoverage().getCoveragePerSprite()];
  },
};

module.exports = Object.entries(CALLS).map(([name, call]) => ({
  name,
  test: async (t) => t.log(JSON.stringify(await call(t))),
}));
