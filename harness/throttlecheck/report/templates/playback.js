// Plays each pair of runs on the page. `report/playback.py` makes the data.

const FRAME_MILLISECONDS = 33;

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

async function loadPicture(entry) {
  const image = entry.at(-1) && Object.assign(new Image(), { src: entry.at(-1) });
  await image?.decode();
  return { image, rectangle: entry.slice(0, -1) };
}

function startPlayer(section, player, reels, pictures) {
  const all = (selector) => [...section.querySelectorAll(selector)];
  const [slider, button, zoom] = [".slider", ".play", ".zoom"].map((each) => all(each)[0]);
  const stages = all("canvas").map(
    (canvas, side) => new window.Stage(canvas, pictures, reels[side].scenes),
  );
  let timer = null;
  let asked = {};

  /** With `question`, the stages show the moment in mid-frame at which that was asked. */
  function show(place, question = {}) {
    slider.value = place;
    asked = question;
    const index = slider.valueAsNumber - 1;
    const focus = zoom?.checked && (asked.point ?? player.marks[0][index]?.slice(4, 6));
    for (const [side, stage] of stages.entries()) {
      // A real run may have fitted in fewer frames than the other. It then stays at its end.
      const own = Math.min(index, reels[side].numbers.length - 1);
      const mark = asked.scene ? asked.marks[side] : player.marks[side][own];
      stage.draw(own, { scene: asked.scene, mark, focus, point: asked.point });
      stage.canvas.ariaLabel = mark ? `The stage, with ${mark.at(-1)} marked` : "The stage";
      const rounds = reels[side].rounds[own];
      all(".frame")[side].textContent = reels[side].numbers[own];
      all(".pace")[side].textContent = asked.scene
        ? `answers ${asked.answers[side]}`
        : `${rounds.toLocaleString("en")} round${rounds === 1 ? "" : "s"}`;
    }
    for (const [at, row] of all(".readouts tbody tr").entries()) {
      const [left, right, differs] = player.readouts[at][1][index];
      [row.cells[1].textContent, row.cells[2].textContent] = [left, right];
      row.classList.toggle("differs", differs);
    }
    all(".cursor")[0].style.left = `${(100 * (index + 0.5)) / player.length}%`;
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  }

  function play() {
    const last = Number(slider.max);
    const from = slider.valueAsNumber < last ? slider.valueAsNumber : 1;
    const started = performance.now();
    button.textContent = "Pause";
    timer = setInterval(() => {
      show(from + Math.round((performance.now() - started) / FRAME_MILLISECONDS));
      if (slider.valueAsNumber === last) pause();
    }, FRAME_MILLISECONDS);
  }

  function goTo(place, question) {
    pause();
    show(place, question);
  }

  button.onclick = () => (timer ? pause() : play());
  slider.oninput = () => goTo(slider.valueAsNumber);
  if (zoom) zoom.onchange = () => show(slider.valueAsNumber, asked);
  for (const each of all("[data-place]")) each.onclick = () => goTo(Number(each.dataset.place));
  for (const each of all("[data-step]")) {
    each.onclick = () => goTo(slider.valueAsNumber + Number(each.dataset.step));
  }
  const goToQuestion = () => goTo(player.question.place, player.question);
  for (const each of all(".question")) each.onclick = goToQuestion;
  if (player.question) goToQuestion();
  else show(player.opening);
}

(async () => {
  const data = await unpack(document.getElementById("data").textContent);
  const pictures = await Promise.all(data.pictures.map(loadPicture));
  for (const [at, section] of document.querySelectorAll(".player").entries()) {
    const player = data.players[at];
    const reels = player.reels.map((number) => data.reels[number]);
    startPlayer(section, player, reels, pictures);
  }
  document.body.dataset.ready = "";
})();
