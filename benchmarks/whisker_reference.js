// Runs one suite in a built Whisker page, as its own "run all tests" button does.

window.runSuite = async ({ source, acceleration, frames, paints }) => {
  const { scratch, testRunner } = window.Whisker;
  const { vm } = scratch;
  const { runtime, renderer } = vm;
  const module = {};
  new Function("module", source)(module);
  const tests = testRunner.constructor.convertTests(module.exports);

  // Whisker lets a test run for ever, so it gets the limit that `grade --frames` sets.
  const step = Object.getPrototypeOf(runtime)._step;
  let steps = 0;
  testRunner.removeAllListeners("testStart").on("testStart", () => (steps = 0));
  runtime._step = () => {
    if (testRunner.vmWrapper?.isScratchRunning() && ++steps > frames) {
      throw new Error(`it ran past ${frames} frames`);
    }
    step.call(runtime);
  };
  if (!paints) {
    const { skipUnreadPainting } = await import("./painting.js");
    skipUnreadPainting(renderer, true);
  }

  const project = await (await fetch("project")).arrayBuffer();
  await vm.loadProject(project);
  const seed = tests.some((test) => "seed" in test) ? "" : 1;
  // Whisker's examples call `t.wait`, which its driver has lost but its wrapper still has.
  const extend = { wait: (count) => testRunner.vmWrapper.wait(count) };
  const options = { accelerationFactor: acceleration, seed, projectName: "project", extend };
  const [results] = await testRunner.runTests(vm, project, tests, null, options, {});
  return results.project.map(({ status, error, log }) => ({
    outcome: status,
    message: String(error?.message ?? ""),
    log: log.map(String),
  }));
};
