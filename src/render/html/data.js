// The JSON blocks that mod.rs writes ahead of the script.

function readBlock(kind) {
  return JSON.parse(document.querySelector(`script.${kind}`).textContent);
}

const { hitaudit: version, settings, trackers } = readBlock('head');
const meanings = readBlock('meanings');
const { summary, reports, warnings } = readBlock('tail');

const MODELS = {
  acked: { title: 'acked positions', meaning: 'the last two confirmed moves, as they stood in the packets' },
  interp: { title: 'interpolated positions', meaning: 'the last two ticks of the server’s own interpolation' },
};
const shownModels = settings.model ? [settings.model] : Object.keys(MODELS);

const TRACKER_MEANINGS = new Map([
  ['snap', 'jumps to the newest position'],
  ['lerp', 'interpolates, as the game does'],
]);

/** The clicks that each attack has: the one on the wire, and one for each tracker. */
const RECORDED = { name: 'recorded', meaning: 'the clicks that the server judged', ...RECORDED_LOOK };
const REPLAYED = trackers.map((name, tracker) => ({
  name,
  tracker,
  meaning: TRACKER_MEANINGS.get(name) ?? 'your own tracker',
  ...trackerLook(tracker),
}));
const SERIES = [RECORDED, ...REPLAYED];

function readFights() {
  return Array.from(document.querySelectorAll('script.fight'), (block) => {
    const fight = JSON.parse(block.textContent);
    // A runtime id has 64 bits, more than a JavaScript number keeps.
    const [, targetId] = block.textContent.match(/"target_id":(\d+)/);
    return {
      ...fight,
      attacker: fight.attacker || '(unknown player)',
      target: fight.target || `actor ${targetId}`,
      // The attacks are nearly all of the file, so they stay text until their fight is opened.
      readAttacks: () => JSON.parse(block.nextElementSibling.textContent),
    };
  });
}

/** In blocks, or `'miss'`, or null where there was nothing to measure. */
function deviationOf(attack, model, series) {
  const figures = attack.measured?.models[model];
  return (series === RECORDED ? figures?.recorded?.[0] : figures?.replays[series.tracker]) ?? null;
}

/** The recorded foul's number and cause, if the attack is one. */
function foulOf(attack, model) {
  const foul = attack.measured?.models[model].foul;
  return foul ? { number: foul[0], cause: foul[1] } : null;
}

function isFoul(attack, model, series) {
  if (series === RECORDED) return foulOf(attack, model) !== null;
  return attack.measured?.models[model].replayed_fouls[series.tracker] ?? false;
}

function causeCount(counts, model, cause) {
  return counts.recorded[model].causes[cause] ?? 0;
}

function recordedFouls(counts, models = shownModels) {
  return models.reduce((sum, model) => sum + counts.recorded[model].fouls, 0);
}

function unexplainedFouls(counts, models = shownModels) {
  return models.reduce((sum, model) => sum + causeCount(counts, model, 'unexplained'), 0);
}

/** The first of the items with the highest score. */
function bestBy(items, score) {
  return items.reduce((best, item) => (score(item) > score(best) ? item : best), items[0]);
}
