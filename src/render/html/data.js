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

function readFights() {
  return Array.from(document.querySelectorAll('script.fight'), (block) => ({
    ...JSON.parse(block.textContent),
    // The attacks are nearly all of the file, so they stay text until their fight is opened.
    readDetail: () => JSON.parse(block.nextElementSibling.textContent),
  }));
}

/** In blocks, or `'miss'`, or null where there was nothing to measure. */
function deviationOf(attack, rule, series) {
  return attack.marks[rule.index]?.[series.index] ?? null;
}

/** The first of the items with the highest score. */
function bestBy(items, score) {
  return items.reduce((best, item) => (score(item) > score(best) ? item : best), items[0]);
}
