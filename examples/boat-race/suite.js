// Two of the window rules, as a Whisker suite.

async function reachesTheIsland(t) {
  const boat = t.getSprite("Boat");
  let landed = false;
  t.onSpriteMoved(() => {
    landed ||= boat.isTouchingSprite("Island");
  });
  t.mouseMove(170, 0);
  await t.runUntil(() => landed, 10000);
  t.assert.ok(landed, "the boat never reaches the island");
  t.end();
}

async function countsSeconds(t) {
  const time = t.getStage().getVariable("Time");
  t.mouseMove(170, 0);
  await t.runForTime(2500);
  t.assert.withinRange(time.value, 2, 1, "the clock is off");
  t.end();
}

module.exports = [
  { name: "the boat reaches the island", test: reachesTheIsland },
  { name: "the clock counts seconds", test: countsSeconds },
];
