// The JSON blocks that mod.rs writes ahead of the script. src/report/web describes them.

function readBlock(kind) {
  return JSON.parse(document.querySelector(`script.${kind}`).textContent);
}

const head = readBlock('head');
const summary = readBlock('summary');

/** The clicks that each attack has: the one on the wire, and one for each tracker. */
const SERIES = head.series.map((name, index) => ({
  name,
  index,
  ...(index === 0 ? RECORDED_LOOK : trackerLook(index - 1)),
}));
const [RECORDED, ...REPLAYED] = SERIES;
const RULES = head.rules.map((rule, index) => ({ ...rule, index }));

const contents = readBlock('contents');

/** Worst first. */
const PLAYERS = Array.from(document.querySelectorAll('script.player'), (block, index) => {
  const player = JSON.parse(block.textContent);
  const worst = player.worst?.fight in contents.owners ? player.worst : null;
  return { ...player, name: player.cells[0], number: index + 1, worst, fights: [] };
});

/** By number. */
const FIGHTS = new Map();
for (const block of document.querySelectorAll('script.fight')) {
  const fight = JSON.parse(block.textContent);
  fight.player = PLAYERS[contents.owners[fight.number]];
  // The attacks are nearly all of the file, so they stay text until their fight is opened.
  fight.readDetail = () => JSON.parse(block.nextElementSibling.textContent);
  fight.player.fights.push(fight);
  FIGHTS.set(fight.number, fight);
}

/** In blocks, or `'miss'`, or null where there was nothing to measure. */
function deviationOf(attack, rule, series) {
  return attack.marks[rule.index]?.[series.index] ?? null;
}

/** The first of the items with the highest score. */
function bestBy(items, score) {
  return items.reduce((best, item) => (score(item) > score(best) ? item : best), items[0]);
}
