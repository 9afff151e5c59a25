// Stands in for the renderer in Node. A skin is a costume's width, height and centre, which the
// peer is handed ready-made, so it reads no image.

const FENCE = 15;
const EMPTY = [0, 0, 0, 0];
const IGNORED = [
  ...["draw", "setLayerGroupOrdering", "destroySkin", "updateTextSkin", "updateDrawableEffect"],
  ...["penClear", "penLine", "penPoint", "penStamp"],
];

const overlap = (a, b) =>
  a.left <= b.right && b.left <= a.right && a.bottom <= b.top && b.bottom <= a.top;
const dot = (x, y) => ({ left: x - 240, right: x - 240, bottom: 180 - y, top: 180 - y });

function fenced(wanted, now, low, high, limit) {
  if (wanted < now - limit - high) return Math.ceil(now - limit - high);
  return wanted > now + limit - low ? Math.floor(now + limit - low) : wanted;
}

export class Boxes {
  #bodies = [];

  constructor(runtime) {
    this.runtime = runtime;
    for (const name of IGNORED) this[name] = () => {};
  }

  createDrawable() {
    const body = { x: 0, y: 0, direction: 90, scale: [0, 0], skin: EMPTY, visible: true };
    return this.#bodies.push(body) - 1;
  }

  destroyDrawable = (id) => (this.#bodies[id].visible = false);
  createTextSkin = () => EMPTY;
  createPenSkin = () => EMPTY;
  getNativeSize = () => [480, 360];
  getDrawableOrder = (id) => id;
  setDrawableOrder = (id) => id;
  getCurrentSkinSize = (id) => this.#bodies[id].skin;
  getBoundsForBubble = (id) => this.getBounds(id);
  isTouchingColor = () => false;
  updateDrawableSkinId = (id, skin) => (this.#bodies[id].skin = skin);
  updateDrawableVisible = (id, visible) => (this.#bodies[id].visible = visible);

  updateDrawablePosition(id, [x, y]) {
    const body = this.#bodies[id];
    body.x = Math.round(x);
    body.y = Math.round(y);
  }

  updateDrawableDirectionScale(id, direction, scale) {
    const body = this.#bodies[id];
    body.direction = direction;
    body.scale = scale;
  }

  getBounds(id) {
    const { x, y, direction, scale, skin } = this.#bodies[id];
    const sin = Math.sin(((90 - direction) * Math.PI) / 180);
    const cos = Math.cos(((90 - direction) * Math.PI) / 180);
    const width = (skin[0] * scale[0]) / 200;
    const height = (skin[1] * scale[1]) / 200;
    const aside = width - (skin[2] * scale[0]) / 100;
    const above = (skin[3] * scale[1]) / 100 - height;
    const middleX = x + aside * cos - above * sin;
    const middleY = y + aside * sin + above * cos;
    const across = Math.abs(width * cos) + Math.abs(height * sin);
    const up = Math.abs(width * sin) + Math.abs(height * cos);
    return {
      left: middleX - across,
      right: middleX + across,
      bottom: middleY - up,
      top: middleY + up,
    };
  }

  getFencedPositionOfDrawable(id, [x, y]) {
    const body = this.#bodies[id];
    const { left, right, bottom, top } = this.getBounds(id);
    const inset = Math.min(FENCE, Math.floor(Math.min(right - left, top - bottom) / 2));
    return [
      fenced(x, body.x, left, right, 240 - inset),
      fenced(y, body.y, bottom, top, 180 - inset),
    ];
  }

  isTouchingDrawables(id, others) {
    if (!this.#bodies[id].visible) return false;
    const box = this.getBounds(id);
    return others.some(
      (other) => other !== id && this.#bodies[other].visible && overlap(box, this.getBounds(other)),
    );
  }

  drawableTouching(id, x, y) {
    return overlap(this.getBounds(id), dot(x, y));
  }

  pick(x, y) {
    const isHit = ({ visible, drawableID }) => visible && this.drawableTouching(drawableID, x, y);
    return this.runtime.executableTargets.findLast(isHit)?.drawableID ?? -1;
  }
}
