// Draws one run's scenes on a canvas. `report/scenery.py` says what a scene holds.

const [WIDTH, HEIGHT] = [480, 360];
const MARK = "#e00000";
const ZOOM = 8;

function drawItem(pen, pictures, item) {
  const [place, x, y, degrees, scale, ghost = 0, brightness = 0, color = 0] = item;
  const { image, rectangle } = pictures[place];
  if (!image) return;
  const [width, height, centerX, centerY] = rectangle;
  pen.save();
  pen.translate(x, -y);
  pen.rotate((degrees * Math.PI) / 180);
  pen.scale(scale, Math.abs(scale));
  pen.globalAlpha = 1 - Math.min(Math.max(ghost, 0), 100) / 100;
  if (brightness || color) {
    pen.filter = `hue-rotate(${1.8 * color}deg) brightness(${Math.max(0, 1 + brightness / 100)})`;
  }
  pen.drawImage(image, -centerX, -centerY, width, height);
  pen.restore();
}

function drawLine(pen, [x0, y0, x1, y1, size, red, green, blue, alpha]) {
  pen.strokeStyle = `rgb(${255 * red} ${255 * green} ${255 * blue} / ${alpha})`;
  Object.assign(pen, { lineWidth: size, lineCap: "round" });
  pen.beginPath();
  pen.moveTo(x0, -y0);
  pen.lineTo(x1 + 0.01, -y1);
  pen.stroke();
}

/** A rounded box with text in it, from its top left corner. Returns its width. */
function label(pen, text, x, y, fill, ink, least = 0) {
  const width = Math.max(least, pen.measureText(text).width + 12);
  Object.assign(pen, { fillStyle: fill, strokeStyle: "#0003", lineWidth: 1 });
  pen.beginPath();
  pen.roundRect(x, y, width, 20, 4);
  pen.fill();
  pen.stroke();
  pen.fillStyle = ink;
  pen.fillText(text, x + 6, y + 14);
  return width;
}

function labelOnStage(pen, text, x, y, fill, ink) {
  const left = Math.max(0, Math.min(x, WIDTH - pen.measureText(text).width - 12));
  label(pen, text, left, Math.max(0, Math.min(y, HEIGHT - 20)), fill, ink);
}

function drawMonitor(pen, [x, y, name, value]) {
  const isList = Array.isArray(value);
  const width = name === null ? 0 : label(pen, name, x, y, "#e6f0ff", "#444", isList ? 100 : 0);
  if (!isList) label(pen, value, x + width, y, "#ff8c1a", "white", 40);
  for (const [at, item] of isList ? value.entries() : []) {
    const colors = at < value.length - 1 ? ["#fc662c", "white"] : ["#e6f0ff", "#444"];
    label(pen, item, x, y + 20 * (at + 1), ...colors, width);
  }
}

function drawCross(pen, [x, y]) {
  for (const [strokeStyle, lineWidth] of [
    ["white", 5],
    [MARK, 2],
  ]) {
    Object.assign(pen, { strokeStyle, lineWidth });
    pen.stroke(new Path2D(`M${x - 16} ${y}h12m8 0h12M${x} ${y - 16}v12m0 8v12`));
  }
}

window.Stage = class {
  #penLayer = Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT });
  #penned = 0;

  constructor(canvas, pictures, scenes) {
    Object.assign(this, { canvas, pictures, scenes });
    this.#penLayer.getContext("2d").translate(WIDTH / 2, HEIGHT / 2);
  }

  /** The pen's marks pile up, so going back means drawing them again. */
  #penUpTo(index) {
    const pen = this.#penLayer.getContext("2d");
    const clear = () => pen.clearRect(-WIDTH, -HEIGHT, 2 * WIDTH, 2 * HEIGHT);
    if (this.#penned > index + 1) {
      clear();
      this.#penned = 0;
    }
    const calls = this.scenes.slice(this.#penned, index + 1).flatMap((scene) => scene.pen);
    const cleared = calls.findLastIndex(([kind]) => kind === "clear");
    if (cleared >= 0) clear();
    for (const [kind, ...given] of calls.slice(cleared + 1)) {
      if (kind === "line") drawLine(pen, given);
      else drawItem(pen, this.pictures, given);
    }
    this.#penned = index + 1;
  }

  /** `focus` is the point to zoom in on, if any, and `point` one to put a cross on. */
  draw(index, { scene = this.scenes[index], mark, focus, point }) {
    const pen = this.canvas.getContext("2d");
    const [zoom, [middleX, middleY]] = focus ? [ZOOM, focus.map(Math.round)] : [1, [0, 0]];
    const onScreen = (x, y) => [WIDTH / 2 + zoom * (x - middleX), HEIGHT / 2 - zoom * (y - middleY)];
    pen.reset();
    pen.scale(this.canvas.width / WIDTH, this.canvas.height / HEIGHT);
    pen.save();
    pen.translate(...onScreen(0, 0));
    pen.scale(zoom, zoom);
    pen.imageSmoothingEnabled = !focus;
    pen.fillStyle = "white";
    pen.fillRect(-WIDTH / 2, -HEIGHT / 2, WIDTH, HEIGHT);
    this.#penUpTo(index);
    for (const [at, item] of scene.items.entries()) {
      drawItem(pen, this.pictures, item);
      if (at === 0) pen.drawImage(this.#penLayer, -WIDTH / 2, -HEIGHT / 2);
    }
    pen.restore();
    pen.font = "600 12px system-ui, sans-serif";
    if (focus) {
      pen.fillStyle = "#8884";
      for (let x = 0; x < WIDTH; x += ZOOM) pen.fillRect(x, 0, 0.5, HEIGHT);
      for (let y = 0; y < HEIGHT; y += ZOOM) pen.fillRect(0, y, WIDTH, 0.5);
    } else {
      for (const [x, y, text] of scene.bubbles) {
        labelOnStage(pen, text, ...onScreen(x, y + 22), "white", "#444");
      }
      for (const monitor of scene.monitors) drawMonitor(pen, monitor);
    }
    if (mark) {
      const [left, top, width, height, x, y, name] = mark;
      const [screenX, screenY] = onScreen(left, top);
      Object.assign(pen, { strokeStyle: MARK, lineWidth: 2 });
      pen.strokeRect(screenX - 2, screenY - 2, zoom * width + 4, zoom * height + 4);
      labelOnStage(pen, name, screenX - 2, screenY - 24, MARK, "white");
      if (focus && !point) drawCross(pen, onScreen(x, y));
    }
    if (point) drawCross(pen, onScreen(...point));
  }
};
