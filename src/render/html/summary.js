// The first screen: the answer, the counts behind it, and the causes.

const WARNINGS_PER_PAGE = 5;

function countsCard({ counts, counts_note: countsNote }) {
  const [names, ...figures] = counts.columns;
  const marked = figures.map((column, index) => ({ ...column, mark: markSwatch(SERIES[index]) }));
  return html(
    'div',
    { class: 'card', id: 'counts' },
    html('h2', {}, phrase('counts')),
    dataTable(phrase('fouls'), [names, ...marked], counts.rows),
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
  let page = 0;
  const list = html('ul');
  const pages = pager(WARNINGS_PER_PAGE, turn);
  function turn(step) {
    page += step;
    replaceContent(list, pages.turnTo(page, summary.warnings).map((warning) => html('li', {}, styled(warning))));
  }
  turn(0);
  return html('div', { class: 'card', id: 'warnings' }, html('h2', {}, summary.warnings_title), list, pages.element);
}

function summarySection() {
  const { answer, findings, apart, warnings } = summary;
  return html(
    'section',
    { id: 'summary', 'aria-label': phrase('summary') },
    html('p', { id: 'verdict', class: answer.tone }, answer.sentence),
    findings && html('div', { class: 'columns' }, countsCard(findings), causesCard(findings)),
    countedApart(apart),
    warnings.length > 0 && warningsCard(),
  );
}
