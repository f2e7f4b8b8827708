// What a server's own foul table (`--reports`) turned out to mean, in the words of summary_page.rs.

const MOST_MATCHED_ROWS = 5;
const ACK_READINGS = {
  'since-confirmation': 'Its ack is the time since the newest position was confirmed.',
  'round-trip': 'Its ack is the round trip.',
};

function reportsMatch() {
  const model = reports.either_model ? 'either model (more rows would tell them apart)' : MODELS[reports.model].title;
  const boxes = reports.boxes === 'swept' ? ' and a swept box' : '';
  const found = [
    [`Reproduced by ${model} with a padding of ${reports.padding}${boxes}, in session ${reports.session} (`,
      foreign(reports.attacker), ').'],
    ACK_READINGS[reports.ack] ??
      'Neither reading gives its ack column, as happens when the capture was not made on the server.',
    !reports.cps_agrees && 'Its CPS is counted another way.',
    !reports.numbers_agree &&
      'Its foul numbers differ from the capture’s, as they do if the server’s count began earlier or decays.',
  ];
  const pair = (title, reported, measured) => [
    { title, numeric: true, cell: (row) => reported(row.reported) },
    { title: 'measured', numeric: true, cell: (row) => measured(row.measured) },
  ];
  const columns = [
    { title: 'Report', cell: (row) => `foul ${row.foul}` },
    ...pair('Deviation H', (own) => own.deviation_h, (own) => own.deviation_h.toFixed(4)),
    ...pair('ack', (own) => `${own.ack_ms} ms`, (own) => `${own.ack_ms.toFixed(1)} ms`),
    ...pair('CPS', (own) => own.cps, (own) => own.cps),
    ...['fight', 'attack', 'frame'].map((title) => ({ title, numeric: true, cell: (row) => row[title] })),
  ];
  const more = reports.rows.length - MOST_MATCHED_ROWS;
  return [
    html('p', {}, joined(found.filter(Boolean), ' ')),
    dataTable('Matched rows', columns, reports.rows.slice(0, MOST_MATCHED_ROWS)),
    more > 0 && note(`… and ${counted(more, 'more row')}.`),
  ];
}

function reportsSection() {
  const unmatched =
    'No server model, padding or reading of ack reproduces it. ' +
    'Check that it is one player’s table from this capture, and that the capture covers all its rows.';
  const body = reports.rows.length > 0 ? reportsMatch() : html('p', {}, unmatched);
  return html('section', { class: 'card', id: 'reports' }, html('h2', {}, 'The server’s table'), body);
}
