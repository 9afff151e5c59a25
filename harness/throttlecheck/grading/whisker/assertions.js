// `t.assert` and `t.assume`, and what an error means for a test.
/* exported AssertionError, AssumptionError, checks, isFailure, shown, verdictOf */

/** Any value as text, even one that has no prototype. */
function shown(value) {
  try {
    return String(value);
  } catch {
    return "[object Object]";
  }
}

class Unmet extends Error {
  constructor(operator, actual, expected, words) {
    const quoted = (value) => (typeof value === "string" ? `'${value}'` : shown(value));
    super(words.join(" ") || `${quoted(actual)} ${operator} ${quoted(expected)}`);
    Object.assign(this, { name: new.target.name, operator, actual, expected });
  }
}

class AssertionError extends Unmet {}

class AssumptionError extends Unmet {}

function numeric(value) {
  if (Number.isNaN(Number(value))) throw new TypeError(`${value} is not a number`);
  return Number(value);
}

function ofType(type, value) {
  if (typeof value !== type) throw new TypeError(`${value} is not of type ${type}`);
  return value;
}

function lengthOf(value) {
  if (Object(value) !== value || !("length" in value)) throw new TypeError(`${value} is no array`);
  return value.length;
}

const patternOf = (pattern) => (pattern instanceof RegExp ? pattern : ofType("string", pattern));

/** Each has its test, and the answer that it wants. */
const ONE_VALUE = {
  ok: [Boolean, true],
  not: [Boolean, false],
  isTrue: [(value) => ofType("boolean", value), true],
  isFalse: [(value) => ofType("boolean", value), false],
  isEmpty: [(value) => lengthOf(value) === 0, true],
  isNotEmpty: [(value) => lengthOf(value) !== 0, true],
};

/** Each has its operator and its test. */
const TWO_VALUES = {
  // eslint-disable-next-line eqeqeq -- Whisker's `equal` is the loose one.
  equal: ["==", (actual, expected) => actual == expected],
  strictEqual: ["===", (actual, expected) => actual === expected],
  equalDictionaries: ["==", (one, other) => JSON.stringify(one) === JSON.stringify(other)],
  greater: [">", (actual, bound) => numeric(actual) > numeric(bound)],
  greaterOrEqual: [">=", (actual, bound) => numeric(actual) >= numeric(bound)],
  less: ["<", (actual, bound) => numeric(actual) < numeric(bound)],
  lessOrEqual: ["<=", (actual, bound) => numeric(actual) <= numeric(bound)],
  matches: ["match", (text, pattern) => ofType("string", text).match(patternOf(pattern))],
};

function checks(Failure) {
  const all = {
    fail(...words) {
      throw new Failure("fail", null, null, words);
    },
    withinRange(actual, expected, delta = 0, ...words) {
      if (actual >= expected - delta && actual <= expected + delta) return;
      // Even as an assumption, it fails the test.
      throw new AssertionError("withinRange", actual, expected, words);
    },
  };
  for (const [name, [test, wanted]] of Object.entries(ONE_VALUE)) {
    all[name] = (value, ...words) => {
      if (test(value) !== wanted) throw new Failure(name, !wanted, wanted, words);
    };
  }
  for (const [name, [operator, holds]] of Object.entries(TWO_VALUES)) {
    all[name] = (actual, expected, ...words) => {
      if (!holds(actual, expected)) throw new Failure(operator, actual, expected, words);
    };
  }
  return all;
}

/** By name and shape, so that a suite's own kinds of error count too. */
const isNamed = (pattern, error) =>
  pattern.test(`${error?.name} ${error?.constructor?.name}`) &&
  ["actual", "expected"].some((name) => Object.hasOwn(error, name));

const isFailure = (error) => isNamed(/assert/i, error);

function verdictOf(error) {
  const fails = isFailure(error) || error?.message === "Timeout";
  if (!fails && !isNamed(/assum/i, error)) return { outcome: "error", message: shown(error) };
  const details = ["actual", "expected", "operator", "constraint"]
    .filter((name) => (error[name] ?? null) !== null)
    .map((name) => [name, shown(error[name])]);
  const message = shown(error.message);
  return { outcome: fails ? "fail" : "skip", message, details: Object.fromEntries(details) };
}
