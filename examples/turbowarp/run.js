// Steps TurboWarp under the clock and the budget of rounds of docs/semantics.md.
async ([project, settings]) => {
  const player = new window.Scaffolding.Scaffolding();
  player.setup();
  player.appendTo(document.body);
  await player.loadProject(Uint8Array.from(atob(project), (letter) => letter.charCodeAt(0)));
  const { runtime } = player.vm;
  await new Promise((resolve) => setTimeout(resolve, 200)); // Costumes are drawn after loading.

  const flagTime = Date.UTC(2024, 0, 1, 12);
  let now = flagTime;
  Date.now = () => now;
  let reads = 0;
  runtime.sequencer.timer = {
    start: () => (reads = 0),
    timeElapsed: () => ((reads += 1) > settings.rounds ? Infinity : 0),
  };

  const plain = (_, value) => (typeof value === "number" && !isFinite(value) ? `${value}` : value);
  const data = ({ variables }, kind) =>
    Object.fromEntries(
      Object.values(variables)
        .filter(({ type }) => type === kind)
        .map(({ name, value }) => [name, value]),
    );
  const lines = [];
  runtime.turboMode = settings.turbo;
  runtime.updateCurrentMSecs();
  runtime.greenFlag();
  for (let frame = 1; frame <= settings.frames; frame += 1) {
    now = flagTime + (settings.clock === "browser" ? 33 * frame : Math.floor((1000 * frame) / 30));
    runtime._step();
    await new Promise((resolve) => setTimeout(resolve));
    const targets = runtime.targets.map((target) => ({
      name: target.getName(),
      clone: !target.isOriginal,
      x: target.x,
      y: target.y,
      costume: target.currentCostume,
      variables: data(target, ""),
      lists: data(target, "list"),
    }));
    lines.push(JSON.stringify({ frame, targets }, plain));
  }
  console.log(lines.join("\n"));
};
