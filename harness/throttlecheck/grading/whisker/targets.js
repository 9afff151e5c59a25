// The VM's targets, as a test finds them under `sprite._target` and `t.vm.runtime.targets`.
/* global blocksView */
/* exported Targets */

const EFFECTS = "color fisheye whirl pixelate mosaic brightness ghost".split(" ");
const ROTATION_STYLES = ["all around", "left-right", "don't rotate"];

/** The rest of what a real target has. Any other name is undefined there too. */
const LACKED = new RegExp(
  `^(${[
    "_.*|comments|renderer|drawableID|tempo|video.*|textToSpeechLanguage|glidingStackFrame",
    "soundEffects|init.*|audioPlayer|(add|rename|delete|reorder)(Costume|Sound)|update.*",
    "getBoundsForBubble|isTouchingPoint|goBehindOther|keepInFence|makeClone|duplicate.*",
    "onGreenFlag|onStopAll|postSpriteInfo|(start|stop)Drag|dispose|.*EdgeActivatedValues?",
    "lookup.*|create(Variable|Comment)|(rename|delete)Variable|deleteMonitors|[gs]etCustomState",
    "mergeVariables|shareLocal.*|resolveVariable.*|fixUp.*|.*[lL]istener.*|emit|on|once|off",
    "eventNames",
  ].join("|")})$`,
);

class Bounds {
  constructor({ left, right, bottom, top }) {
    Object.assign(this, { left, right, bottom, top });
  }

  get width() {
    return Math.abs(this.left - this.right);
  }

  get height() {
    return Math.abs(this.top - this.bottom);
  }

  intersects({ left, right, bottom, top }) {
    return this.left <= right && left <= this.right && this.bottom <= top && bottom <= this.top;
  }

  contains({ left, right, bottom, top }) {
    return left > this.left && right < this.right && bottom > this.bottom && top < this.top;
  }
}

/** As the renderer reads a colour: a missing part is 0. */
const colorParts = (color) => [color[0] & 255, color[1] & 255, color[2] & 255];

function looksOf(host, serial, sprite, finite) {
  const call = (method, ...given) => {
    if (host.number(serial, "exists")) host.call(serial, method, given);
  };
  return {
    setXY(x, y, force, restartsGlide) {
      if (!host.number(serial, "exists")) return;
      host.move(serial, Number(x), Number(y), Boolean(force), Boolean(restartsGlide));
    },
    setDirection: (direction) => call("setDirection", Number(direction)),
    setSize: (size) => call("setSize", finite("size")(size)),
    setVisible: (visible) => call("setVisible", Boolean(visible)),
    setCostume: (index) => call("setCostume", Number(index)),
    setRotationStyle: (style) => call("setRotationStyle", String(style)),
    setDraggable(draggable) {
      if (serial) host.assign(serial, "draggable", Boolean(draggable));
    },
    setEffect(name, amount) {
      if (EFFECTS.includes(name)) call("setEffect", name, finite(name)(amount));
    },
    clearEffects: () => call("clearEffects"),
    goToFront: () => call("goToFront"),
    goToBack: () => call("goToBack"),
    goForwardLayers: (count) => call("goForwardLayers", Number(count) || 0),
    goBackwardLayers: (count) => call("goForwardLayers", -Number(count) || 0),
    getLayerOrder: () => host.number(serial, "layerOrder"),
    getCostumes: () => sprite.costumes,
    getCurrentCostume: () => sprite.costumes[host.number(serial, "currentCostume")],
    getCostumeIndexByName: (name) => sprite.costumes.findIndex((each) => each.name === name),
    getSounds: () => sprite.sounds,
  };
}

function sensesOf(host, serial) {
  function drawn() {
    if (host.number(serial, "exists")) return serial;
    throw new TypeError("the clone has been deleted");
  }
  const getBounds = () => new Bounds(host.bounds(drawn()));
  const isTouchingObject = (name) => host.touches(drawn(), String(name));
  return {
    getBounds,
    isTouchingObject,
    isTouchingSprite: (name) => name !== "_mouse_" && name !== "_edge_" && isTouchingObject(name),
    isTouchingEdge: () => isTouchingObject("_edge_"),
    isTouchingVerticalEdge: () => getBounds().left < -240 || getBounds().right > 240,
    isTouchingHorizEdge: () => getBounds().bottom < -180 || getBounds().top > 180,
    isTouchingColor: (color) => host.touches_color(drawn(), colorParts(color), null),
    colorIsTouchingColor: (color, own) =>
      host.touches_color(drawn(), colorParts(color), own ? colorParts(own) : null),
  };
}

function lookupsOf(own, stage) {
  const inScope = (skipStage) => [own(), skipStage ? {} : stage()].flatMap(Object.values);
  return {
    lookupVariableById: (id) => own()[id] ?? stage()[id],
    lookupVariableByNameAndType: (name, type = "", skipStage = false) =>
      inScope(skipStage).find((each) => each.name === name && each.type === type) ?? null,
    getAllVariableNamesInScopeByType: (type = "", skipStage = false) =>
      inScope(skipStage)
        .filter((each) => each.type === type)
        .map(({ name }) => name),
  };
}

/** One view for each target, so that tests can compare them by identity. */
class Targets {
  /** The view of the runtime, once there is one. */
  runtime = null;
  #targets = new Map();
  #sprites = new Map();
  #serials = new Map();

  constructor(host, views, data) {
    Object.assign(this, { host, views, data });
  }

  get(serial) {
    if (!this.#targets.has(serial)) {
      this.#targets.set(serial, this.#target(serial));
      this.#serials.set(this.#targets.get(serial), serial);
    }
    return this.#targets.get(serial);
  }

  serialOf(target) {
    return this.#serials.get(target);
  }

  all() {
    return this.host.serials().map((serial) => this.get(serial));
  }

  /** The original. The stage has a name too. */
  named(name) {
    this.originals ??= this.all().filter((each) => each.isOriginal);
    return this.originals.find((each) => each.getName() === name);
  }

  #asset(label, { md5, ...rest }) {
    const [assetId, dataFormat] = md5.split(".");
    const members = { assetId, ...rest, md5, dataFormat };
    const lacked = { costume: ["asset", "skinId", "size"], sound: ["rate", "sampleCount"] }[label];
    for (const name of lacked) {
      const get = () => this.views.lack(`${label}.${name}`);
      Object.defineProperty(members, name, { get, enumerable: true });
    }
    return this.views.strict(label, members, (name) => /^(asset|soundId|format)$/.test(name));
  }

  /** What an original shares with its clones. */
  #sprite(serial, name) {
    const { host, views } = this;
    const family = () => host.family(serial).map((each) => this.get(each));
    const assets = (label) => host.assets(serial)[`${label}s`].map((x) => this.#asset(label, x));
    let blocks, costumes, sounds;
    return views.strict("target.sprite", {
      name,
      get clones() {
        return views.closed("target.sprite.clones", family());
      },
      get blocks() {
        return (blocks ??= blocksView(views, host.blocks(serial)));
      },
      get costumes() {
        return (costumes ??= views.closed("the costumes", assets("costume")));
      },
      get costumes_() {
        return this.costumes;
      },
      get sounds() {
        return (sounds ??= views.closed("the sounds", assets("sound")));
      },
    });
  }

  #target(serial) {
    const { host, views, data } = this;
    const { original, name, cloneID } = host.identity(serial);
    if (!this.#sprites.has(original)) this.#sprites.set(original, this.#sprite(original, name));
    const sprite = this.#sprites.get(original);
    const [isStage, isOriginal] = [serial === 0, serial === original];
    const variables = () => data.of(serial);
    const oneOf = (member, isAllowed) => (value) =>
      isAllowed(value) ? value : views.lack(`a way to make target.${member} ${value}`);
    const finite = (member) => (value) => oneOf(member, Number.isFinite)(Number(value));
    const target = {
      ...{ id: `target-${serial}`, sprite, isStage, isOriginal, cloneID, dragging: false },
      getName: () => name,
      isSprite: () => isOriginal && !isStage,
      ...looksOf(host, serial, sprite, finite),
      ...sensesOf(host, serial),
      ...lookupsOf(variables, () => (isStage ? {} : data.of(0))),
    };
    const define = (member, get, set) =>
      Object.defineProperty(target, member, { get, set, enumerable: true, configurable: true });
    const field = (member, cast, read = host.number) =>
      define(
        member,
        () => read.call(host, serial, member),
        (value) => host.assign(serial, member, cast(value)),
      );
    const isCostume = (index) => Number.isInteger(index) && index in sprite.costumes;
    for (const member of ["x", "y"]) field(member, Number);
    for (const member of ["direction", "size", "volume"]) field(member, finite(member));
    for (const member of ["visible", "draggable"]) field(member, Boolean);
    field("currentCostume", oneOf("currentCostume", isCostume));
    const isStyle = (style) => ROTATION_STYLES.includes(style);
    field("rotationStyle", oneOf("rotationStyle", isStyle), host.text);
    const effects = {};
    for (const effect of EFFECTS) {
      const get = () => host.number(serial, effect);
      const set = (amount) => target.setEffect(effect, amount);
      Object.defineProperty(effects, effect, { get, set, enumerable: true });
    }
    define("effects", () => effects);
    define("variables", () => views.closed("target.variables", variables()));
    define("blocks", () => sprite.blocks);
    define("runtime", () => this.runtime);
    return views.strict("target", target, (member) => LACKED.test(member));
  }
}
