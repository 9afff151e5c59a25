// The VM's own variables and lists, which a test can read and write.
/* exported Data */

class Data {
  /** Goes up whenever the project may have run. */
  version = 0;
  #variables = new Map();
  #lists = new Map();

  constructor(host, views) {
    Object.assign(this, { host, views });
  }

  /** By id. */
  of(serial) {
    const entries = this.host.variables(serial).map(([id, name, type, handle]) => {
      const key = handle ?? id;
      if (!this.#variables.has(key)) this.#variables.set(key, this.#view(id, name, type, handle));
      return [id, this.#variables.get(key)];
    });
    return Object.fromEntries(entries);
  }

  #scalar(value) {
    if (Object(value) === value) this.views.lack("objects or arrays as the value of a variable");
    return value;
  }

  #view(id, name, type, handle) {
    const { host, views } = this;
    const read = { "": () => host.value(handle), list: () => this.#list(handle) }[type];
    const write = (value) => {
      if (type === "") return host.set_value(handle, this.#scalar(value));
      if (type !== "list" || !Array.isArray(value)) views.lack(`a way to make ${name} ${value}`);
      const items = Array.from(value, (item) => this.#scalar(item));
      this.detach(handle);
      host.set_value(handle, items);
    };
    return views.strict("variable", {
      ...{ id, name, type, isCloud: false },
      get value() {
        return read ? read() : name;
      },
      set value(value) {
        write(value);
      },
    });
  }

  /** An array that follows the list, and changes it in turn. */
  #list(handle) {
    if (this.#lists.has(handle)) return this.#lists.get(handle).array;
    const items = [];
    let readAt = -1;
    const isAttached = () => this.#lists.get(handle) === list;
    const refresh = () => {
      if (readAt === this.version || !isAttached()) return;
      readAt = this.version;
      items.length = 0;
      for (const item of this.host.value(handle)) items.push(item);
    };
    const traps = {};
    for (const trap of ["get", "has", "ownKeys", "getOwnPropertyDescriptor"]) {
      traps[trap] = (_, name) => (refresh(), Reflect[trap](items, name));
    }
    for (const trap of ["set", "deleteProperty"]) {
      traps[trap] = (_, name, value) => {
        refresh();
        Reflect[trap](items, name, this.#scalar(value));
        if (isAttached()) this.host.set_value(handle, items);
        return true;
      };
    }
    const list = { array: new Proxy(items, traps), refresh };
    this.host.report("emptied");
    this.#lists.set(handle, list);
    return list.array;
  }

  /** The list gets a new array. A test that holds the old one keeps the items that it had. */
  detach(handle) {
    this.#lists.get(handle)?.refresh();
    this.#lists.delete(handle);
  }
}
