// Reads a suite, and runs one of its tests on a host: the engine's controls or the editor's.
/* global AssertionError, AssumptionError, makeDriver */
/* exported testNames, runTest */

/** The suite gets a `Math` and a `console` of its own, so that it runs the same everywhere. */
function testsOf(source, random, log) {
  const module = {};
  const maths = Object.create(Math, { random: { value: random } });
  const console = { log, info: log, warn: log, error: log, debug: log };
  new Function("module", "Math", "console", source)(module, maths, console);
  if (!Array.isArray(module.exports)) throw new Error("module.exports is not an array of tests");
  return module.exports.map((test) =>
    typeof test === "function" ? { test, name: test.name } : test,
  );
}

function seededRandom(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

function testNames(source) {
  const tests = testsOf(source, seededRandom(0), () => {});
  return Array.from(tests, (entry, index) => {
    const name = String(entry?.name || `test ${index + 1}`);
    const kind = Object.prototype.toString.call(entry?.test);
    if (!entry?.skip && !/ (Async)?Function/.test(kind)) {
      throw new Error(`"${name}" has no test that can run; give it "test", an async function`);
    }
    return name;
  });
}

function verdictOf(error) {
  if (!(error instanceof AssertionError)) return { outcome: "error", message: String(error) };
  const outcome = error instanceof AssumptionError ? "skip" : "fail";
  const details = ["actual", "expected", "operator", "constraint"]
    .filter((name) => (error[name] ?? null) !== null)
    .map((name) => [name, String(error[name])]);
  return { outcome, message: error.message, details: Object.fromEntries(details) };
}

async function runTest(host, source, options) {
  const lines = [];
  const log = (...parts) => void lines.push(parts.join(" "));
  const random = seededRandom(options.seed);
  let driver;
  try {
    const { test, skip, seed } = testsOf(source, random, log)[options.index];
    if (skip) return { outcome: "skip", message: "the suite skips it" };
    driver = makeDriver(host, options, random, log);
    if ((seed ?? null) !== null && !options.seed_is_given) driver.seedScratch(seed);
    await test(driver);
    return { outcome: "pass", log: lines };
  } catch (error) {
    return { ...verdictOf(error), log: lines };
  } finally {
    driver?.cancelRun();
  }
}
