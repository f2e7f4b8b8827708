// The first screen: the verdict, the counts behind it, and the causes.

const FIT_MEANINGS = {
  snap: 'its clicks lie on the box of a tracker that jumps to the newest position',
  lerp: 'its clicks lie on the box of a tracker that interpolates',
  neither: 'its clicks lie on the box of neither tracker',
  unknown: 'its clicks say too little to tell',
};

function shownCauses(counts) {
  const causes = new Set(shownModels.flatMap((model) => Object.keys(counts.recorded[model].causes)));
  // The cause that matters most goes first.
  return [...causes].sort((a, b) => (b === 'unexplained') - (a === 'unexplained'));
}

function foulCount(counts, model, series) {
  if (series === RECORDED) return known(counts.judged, counts.recorded[model].fouls);
  return estimate(counts.replayed, counts.trackers[series.name].fouls[model]);
}

function causeLabel(cause) {
  return html('span', { class: cause === 'unexplained' ? 'cause unexplained' : 'cause' }, cause);
}

function countsCard(counts) {
  const explained = (title, meaning) => [title, html('small', {}, meaning)];
  const rows = [
    ...shownModels.map((model) => ({ ...MODELS[model], count: (series) => foulCount(counts, model, series) })),
    {
      title: 'misses',
      meaning: 'the ray meets no box, which is not a pass',
      count: (series) => series !== RECORDED && estimate(counts.replayed, counts.trackers[series.name].misses),
    },
  ];
  const columns = [
    { title: 'If the server checks against', cell: (row) => explained(row.title, row.meaning) },
    ...SERIES.map((series) => ({
      title: explained([markSwatch(series), foreign(series.name)], series.meaning),
      numeric: true,
      cell: (row) => html('span', { class: 'figure' }, row.count(series)),
    })),
  ];
  const replayed = Object.values(counts.trackers).flatMap(({ fouls, misses }) => [
    misses,
    ...shownModels.map((model) => fouls[model]),
  ]);
  return html(
    'div',
    { class: 'card', id: 'counts' },
    html('h2', {}, 'Fouls recorded, and fouls that each tracker would have drawn'),
    dataTable('Fouls', columns, rows),
    note(
      `A foul is a click more than ${settings.threshold} block outside the server’s two boxes. `,
      shownModels.length > 1 && 'Which two it uses can be read two ways, so both are shown. ',
      replayed.some(({ least, most }) => least !== most) &&
        'A range in brackets covers the plausible times at which the client had each move. ',
      counts.judged === 0 && `A “${UNKNOWN}” means that nothing was measured.`,
    ),
  );
}

function clientFits() {
  const fits = Object.entries(summary.client_fits);
  if (fits.length === 1) {
    const [[fit]] = fits;
    return html('p', { id: 'fits' }, html('strong', {}, fit), `: ${FIT_MEANINGS[fit]}.`);
  }
  const name = (fit) => html('strong', { title: FIT_MEANINGS[fit] }, fit);
  const part = ([fit, count]) => [name(fit), ` in ${counted(count, 'session')}`];
  return html('p', { id: 'fits' }, joined(fits.map(part), ', '), '.');
}

function causesCard(counts) {
  const causes = shownCauses(counts);
  const columns = [
    { title: 'Cause', cell: (cause) => [causeLabel(cause), html('small', {}, meanings[cause])] },
    ...shownModels.map((model) => ({
      title: model,
      hint: MODELS[model].title,
      numeric: true,
      cell: (cause) => integer(causeCount(counts, model, cause)),
    })),
  ];
  return html(
    'div',
    { class: 'card', id: 'causes' },
    html('h2', {}, 'What the client fits'),
    clientFits(),
    html('h2', {}, 'Why the recorded fouls fired'),
    causes.length > 0
      ? dataTable('Causes', columns, causes)
      : note(counts.judged > 0 ? 'No judged attack is a foul.' : 'No attack could be judged.'),
  );
}

/** The attacks that are in none of the recorded counts, and why. */
function countedApart(counts) {
  const line = (count, status, more = '') =>
    html('li', {}, html('strong', {}, `${integer(count)} ${status}`), `${more}: ${meanings[status]}.`);
  const fouls = shownModels.map((model) => `${counts.recorded[model].size_assumed_fouls} under ${model}`);
  const lines = Object.entries(counts.unverifiable).map(([status, count]) => line(count, status, ' (unverifiable)'));
  if (counts.size_assumed > 0) lines.push(line(counts.size_assumed, 'size-assumed', ` (fouls: ${fouls.join(', ')})`));
  const title = 'Counted apart, since they could not be judged in full:';
  return lines.length > 0 && html('div', { class: 'apart' }, title, html('ul', {}, lines));
}

function warningsBlock() {
  const pageSize = 5;
  let page = 0;
  const list = html('ul');
  const pages = pager(pageSize, turn);
  function turn(step) {
    page += step;
    replaceContent(list, pages.turnTo(page, warnings).map((warning) => html('li', {}, foreign(warning))));
  }
  turn(0);
  const title = html('h2', {}, counted(warnings.length, 'warning'));
  return html('div', { class: 'card', id: 'warnings' }, title, list, pages.element);
}

function summarySection() {
  const { counts } = summary;
  const { tone, sentence: answer } = summary.answer;
  return html(
    'section',
    { id: 'summary', 'aria-label': 'Summary' },
    html('p', { id: 'verdict', class: tone }, answer),
    summary.fights > 0 && html('div', { class: 'columns' }, countsCard(counts), causesCard(counts)),
    countedApart(counts),
    warnings.length > 0 && warningsBlock(),
  );
}

function sessionsSection() {
  const { notable_sessions: lines, sessions } = summary;
  const count = (title, value) => ({ title, numeric: true, cell: value });
  const columns = [
    { title: 'Session', cell: (line) => line.session },
    { title: 'Attacker', cell: (line) => foreign(line.attacker || '(unknown player)') },
    { title: 'Fits', cell: (line) => line.client_fit },
    count('attacks', (line) => integer(line.attacks)),
    count('judged', (line) => integer(line.judged)),
    ...shownModels.flatMap((model) => [
      count(`${model} fouls`, (line) => known(line.judged, line.fouls[model])),
      count('unexplained', (line) => unexplainedCount(line.judged, line.unexplained[model])),
    ]),
  ];
  const more = sessions - lines.length;
  return html(
    'section',
    { class: 'card', id: 'sessions' },
    html('h2', {}, 'Sessions'),
    dataTable('Sessions', columns, lines),
    more > 0 && note(`… and ${counted(more, 'more session')}, none with more unexplained fouls.`),
  );
}

function unexplainedCount(judged, count) {
  return html('span', { class: count > 0 && 'unexplained' }, known(judged, count));
}
