// Reads a suite, and runs one of its tests on a host: the engine's controls or the editor's.
/* global Cast, Chance, Data, Inputs, RandomInputs, Runs, STEP_MS, Targets, Timers, Views */
/* global makeDriver, shown, verdictOf */
/* exported testNames, runTest */

const CONSOLE_WRITES = "log info warn error debug dir table trace".split(" ");
const CONSOLE_REST = "group groupCollapsed groupEnd time timeEnd count clear assert".split(" ");
/** A `timeout` is in real time, and Whisker recommends running up to this much faster. */
const ACCELERATION = 10;

/** The suite gets its own chance, time and console, so that it runs the same everywhere. */
function testsOf(source, chance, timers, log) {
  const globals = {
    module: {},
    Math: Object.create(Math, { random: { value: () => chance.draw() } }),
    console: Object.fromEntries([
      ...CONSOLE_WRITES.map((name) => [name, log]),
      ...CONSOLE_REST.map((name) => [name, () => {}]),
    ]),
    ...timers.globals(log),
  };
  // The inner function lets the suite declare any of those names itself.
  const body = `(function () {${source}\n})()`;
  new Function(...Object.keys(globals), body)(...Object.values(globals));
  const { exports } = globals.module;
  if (!Array.isArray(exports)) throw new Error("module.exports is not an array of tests");
  return exports.map((test) => (typeof test === "function" ? { test, name: test.name } : test));
}

/** JavaScript keeps only the last of two functions of a name, which then runs for both entries. */
function refuseTwins(source, tests) {
  const functions = tests.map((entry) => entry?.test).filter((each) => typeof each === "function");
  for (const { name } of functions.filter((each, index) => functions.indexOf(each) < index)) {
    const word = name.replace(/\W/g, "\\$&");
    const definition = `^\\s*((async )?function ${word}\\s*\\(|(var |let )?${word}\\s*=[^=])`;
    if (name && source.match(new RegExp(definition, "gm"))?.length > 1) {
      throw new Error(`${name} is defined twice; rename one`);
    }
  }
}

function testNames(source) {
  const tests = testsOf(source, new Chance(0), new Timers(), () => {});
  refuseTwins(source, tests);
  return Array.from(tests, (entry, index) => {
    const name = String(entry?.name || `test ${index + 1}`);
    const kind = Object.prototype.toString.call(entry?.test);
    if (!entry?.skip && !/ (Async)?Function/.test(kind)) {
      throw new Error(`"${name}" has no test that can run; give it "test", an async function`);
    }
    return name;
  });
}

function partsFor(host, source, chance, timers, log, options) {
  const views = new Views();
  const data = new Data(host, views);
  const targets = new Targets(host, views, data);
  const cast = new Cast(targets, /\bold\b/.test(source), log, options.has_faults);
  const inputs = new Inputs(targets);
  const randomInputs = new RandomInputs(inputs, chance);
  const parts = { host, chance, timers, views, data, targets, cast, inputs, randomInputs };
  return { ...parts, runs: new Runs(parts, options.frames) };
}

/** Settles as the test does. While the test only waits for its timers, their time comes at once. */
async function finished(start, timeout, { host, timers, runs }) {
  let isSettled = false;
  const outcome = new Promise((resolve, reject) => {
    if (timeout > 0) timers.add(() => reject(new Error("Timeout")), timeout * ACCELERATION);
    Promise.resolve(start()).then(resolve, reject);
  }).finally(() => ([isSettled, runs.isRunning] = [true, false]));
  outcome.catch(() => {});
  for (await host.idle(); !isSettled; await host.idle()) {
    if (runs.isWaiting || runs.isStepping) continue;
    if (timers.nextDue > runs.mostSteps * STEP_MS * ACCELERATION) {
      throw new Error("the test waits for something that never happens");
    }
    timers.advanceTo(Math.max(timers.nextDue, timers.now + 1));
  }
  return outcome;
}

async function runTest(host, source, options) {
  const lines = [];
  const log = (...parts) => void lines.push(parts.map(shown).join(" "));
  const [chance, timers] = [new Chance(options.seed), new Timers()];
  const parts = partsFor(host, source, chance, timers, log, options);
  let verdict = { outcome: "pass" };
  try {
    const tests = testsOf(source, chance, timers, log);
    const { test, skip, timeout } = tests[options.index];
    if (skip) return { outcome: "skip", message: "the suite skips it" };
    const seedOf = (entry) => (options.seed_is_given ? null : entry.seed) ?? options.seed;
    // Whisker loads the project under the first test's seed.
    chance.restart(seedOf(tests[0]));
    for (const [serial, others] of options.loading) {
      parts.cast.noteOriginal(serial, chance.nextId(others));
    }
    chance.restart(seedOf(tests[options.index]));
    await finished(() => test(makeDriver(parts, log)), timeout, parts);
    parts.runs.rethrow();
  } catch (error) {
    verdict = verdictOf(error);
    verdict.message = parts.views.explained(verdict.message);
  }
  const { firstLack } = parts.views;
  const faults = [...parts.cast.faults];
  return { ...(firstLack ? verdictOf(firstLack) : verdict), log: lines, faults };
}
