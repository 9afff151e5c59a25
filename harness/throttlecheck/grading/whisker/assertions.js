// `t.assert` and `t.assume`.
/* exported AssertionError, AssumptionError, checks */

class AssertionError extends Error {
  constructor(operator, actual, expected, words) {
    const compared = [actual, operator, expected].filter((part) => part !== undefined);
    super(words.join(" ") || `expected ${compared.map(String).join(" ")}`);
    Object.assign(this, { name: "AssertionError", operator, actual, expected });
  }
}

class AssumptionError extends AssertionError {}

function numeric(value) {
  if (Number.isNaN(Number(value))) throw new TypeError(`${value} is not a number`);
  return Number(value);
}

function ofType(type, value) {
  if (typeof value !== type) throw new TypeError(`${value} is not of type ${type}`);
  return value;
}

const ONE_VALUE = {
  ok: (value) => value,
  not: (value) => !value,
  isTrue: (value) => ofType("boolean", value),
  isFalse: (value) => !ofType("boolean", value),
  isEmpty: (value) => ofType("object", value).length === 0,
  isNotEmpty: (value) => ofType("object", value).length > 0,
};

const TWO_VALUES = {
  // eslint-disable-next-line eqeqeq -- Whisker's `equal` is the loose one.
  equal: (actual, expected) => actual == expected,
  strictEqual: (actual, expected) => actual === expected,
  equalDictionaries: (actual, expected) => JSON.stringify(actual) === JSON.stringify(expected),
  greater: (actual, bound) => numeric(actual) > numeric(bound),
  greaterOrEqual: (actual, bound) => numeric(actual) >= numeric(bound),
  less: (actual, bound) => numeric(actual) < numeric(bound),
  lessOrEqual: (actual, bound) => numeric(actual) <= numeric(bound),
  matches: (text, pattern) => ofType("string", text).search(pattern) >= 0,
};

function checks(Failure) {
  const all = {
    fail(...words) {
      throw new Failure("fail", undefined, undefined, words);
    },
    withinRange(actual, expected, delta = 0, ...words) {
      if (Math.abs(numeric(actual) - numeric(expected)) <= numeric(delta)) return;
      throw new AssertionError("withinRange", actual, expected, words);
    },
  };
  for (const [name, holds] of Object.entries(ONE_VALUE)) {
    all[name] = (actual, ...words) => {
      if (!holds(actual)) throw new Failure(name, actual, undefined, words);
    };
  }
  for (const [name, holds] of Object.entries(TWO_VALUES)) {
    all[name] = (actual, expected, ...words) => {
      if (!holds(actual, expected)) throw new Failure(name, actual, expected, words);
    };
  }
  return all;
}
