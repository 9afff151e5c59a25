// JSON as Python reads it, which has NaN, Infinity and -0. `undefined` becomes null.

export function encode(value) {
  if (typeof value === "number") return Object.is(value, -0) ? "-0" : `${value}`;
  if (Array.isArray(value)) {
    let text = "[";
    for (let at = 0; at < value.length; at += 1) text += (at ? "," : "") + encode(value[at]);
    return `${text}]`;
  }
  if (value instanceof Later) return encode(value.make());
  return JSON.stringify(value ?? null);
}

/** A value that is made only when it is encoded, which on the real clock is after the run. */
export class Later {
  constructor(make) {
    this.make = make;
  }
}
