// The first screen: the answer, the players, and then the figures behind them.

const WARNINGS_PER_PAGE = 5;

function countsCard({ counts, counts_note: countsNote }) {
  const [names, ...figures] = counts.columns;
  const marked = figures.map((column, index) => ({ ...column, mark: markSwatch(SERIES[index]) }));
  return html(
    'div',
    { class: 'card', id: 'counts' },
    html('h2', {}, phrase('counts')),
    fixedTable(phrase('fouls'), [names, ...marked], counts.rows),
    note(countsNote),
  );
}

function causesCard({ fits, causes }) {
  return html(
    'div',
    { class: 'card', id: 'causes' },
    html('h2', {}, phrase('fits')),
    html('p', { id: 'fits' }, styled(fits)),
    html('h2', {}, phrase('causes')),
    blocks(phrase('causes'), causes),
  );
}

/** The attacks that are in none of the recorded counts, and under that what each reason means. */
function countedApart([counts, ...reasons]) {
  if (counts === undefined) return null;
  const list = html('ul', {}, reasons.map((line) => html('li', {}, line)));
  return html('div', { class: 'apart' }, html('p', {}, counts), list);
}

function warningsCard() {
  const list = pagedList(WARNINGS_PER_PAGE, styled);
  list.show(summary.warnings);
  return card('warnings', html('h2', {}, summary.warnings_title), list.element);
}

function leftOutNote() {
  return contents.left_out && html('p', { class: 'caveat left-out' }, styled(contents.left_out));
}

function filterNotes() {
  return summary.notes.length > 0 && html('p', { class: 'caveat' }, summary.notes.join(' '));
}

function figuresSection({ findings, apart }) {
  return html(
    'section',
    { id: 'summary' },
    html('h2', { class: 'part' }, phrase('figures')),
    html('div', { class: 'columns' }, countsCard(findings), causesCard(findings)),
    countedApart(apart),
    PLAYERS.length > 1 && card('by_player', html('h2', {}, phrase('by_player')), playersTable()),
    FIGHTS.size > 0 && fightList('fights', [...FIGHTS.values()]).element,
  );
}

function firstScreen() {
  const { findings, warnings } = summary;
  const { finding, judged } = summary.headline;
  return html(
    'div',
    { class: 'screen' },
    html('p', { id: 'scope' }, html('strong', {}, phrase('title')), findings && [' · ', styled(findings.scope)]),
    summary.table_finding && html('p', { id: 'table_finding' }, html('strong', {}, summary.table_finding)),
    html('h1', { id: 'verdict' }, finding, ' ', html('small', {}, judged)),
    PLAYERS.length > 0 && playersSection(),
    filterNotes(),
    leftOutNote(),
    warnings.length > 0 && warningsCard(),
    summary.server_table && card('reports', blocks(phrase('matched_rows'), summary.server_table)),
    summary.flags.length > 0 && card('flags', blocks(phrase('flags'), summary.flags)),
    summary.check_quality.length > 0 && card('quality', blocks(phrase('check_quality'), summary.check_quality)),
    findings && figuresSection(summary),
  );
}
