// Stand-ins for the objects of Whisker's VM. What they lack is an error, never a wrong answer.
/* exported Views */

/** JavaScript itself asks any object for these. */
const PROBED = ["then", "toJSON"];

class Views {
  /** The first error. It is the test's verdict even if the test catches it. */
  firstLack = null;

  #lastMissed = null;

  /** Notes the names that `owner` is asked for in vain. They are undefined in Whisker too. */
  watch(label, owner) {
    const get = (members, name, asker) => {
      if (typeof name === "string" && !(name in members) && !PROBED.includes(name)) {
        this.#lastMissed = `${label}.${name}`;
      }
      return Reflect.get(members, name, asker);
    };
    return Object.setPrototypeOf(owner, new Proxy({}, { get }));
  }

  /** QuickJS does not say what it is that is not a function. */
  explained(message) {
    const isVague = message === "TypeError: not a function" && this.#lastMissed;
    return isVague ? `${message}; Whisker has no ${this.#lastMissed}` : message;
  }

  lack(what) {
    const error = new Error(`ThrottleCheck does not have ${what}`);
    this.firstLack ??= error;
    throw error;
  }

  /**
   * Only a member with a setter can be written. `exists` says whether the real object has a name
   * that `members` lacks. If not, it is undefined here too, and the test may use it for itself.
   */
  strict(label, members, exists = () => true) {
    const isLacked = (name) => typeof name === "string" && !(name in members) && exists(name);
    const own = new Set();
    const hasSetter = (owner, name) =>
      owner !== null &&
      (Object.getOwnPropertyDescriptor(owner, name)?.set ??
        hasSetter(Object.getPrototypeOf(owner), name));
    const refuse = (name) => this.lack(`a way to change ${label}.${String(name)}`);
    return new Proxy(members, {
      get: (_, name) =>
        isLacked(name) && !PROBED.includes(name) ? this.lack(`${label}.${name}`) : members[name],
      set(_, name, value) {
        if (!(name in members) && !isLacked(name)) own.add(name);
        if (!own.has(name) && !hasSetter(members, name)) refuse(name);
        members[name] = value;
        return true;
      },
      deleteProperty: (_, name) => (own.has(name) ? delete members[name] : refuse(name)),
      defineProperty: (_, name) => refuse(name),
    });
  }

  /** An array or a map whose members cannot be replaced, added or taken out. */
  closed(label, members) {
    const refuse = () => this.lack(`a way to change ${label}`);
    return new Proxy(members, { set: refuse, deleteProperty: refuse, defineProperty: refuse });
  }

  /** Plain data that is closed at every depth. */
  readOnly(label, data) {
    if (Object(data) !== data) return data;
    for (const name of Object.keys(data)) data[name] = this.readOnly(label, data[name]);
    return this.closed(label, data);
  }
}
