// The players and their verdicts.

const PLAYERS_PER_PAGE = 10;
/** Drawn within a circle, so that no verdict has to be told by its colour. */
const VERDICT_SIGNS = {
  unexplained: 'M9 4.5v5.5M9 13v.1',
  inconclusive: 'M6.8 7a2.2 2.2 0 1 1 3.2 2q-1 .5-1 1.4M9 13.2v.1',
  explained: 'M5.2 9.3l2.6 2.6 5-5.4',
};

function verdictBadge(verdict) {
  const sign = swatch(svg('circle', { cx: 9, cy: 9, r: 8.25 }), svg('path', { d: VERDICT_SIGNS[verdict] }));
  return html('span', { class: 'badge' }, sign, verdict);
}

/** How much was judged. The part of the bar that was not is hatched. */
function coverage(player) {
  const bar = html('span', { class: 'meter' }, html('span', { style: `width: ${player.judged_percent}%` }));
  return html('p', { class: 'coverage' }, bar, player.coverage);
}

/** `name` is the element that names the player. */
function verdictOf(player, name, action) {
  const meaning = html('p', { class: 'meaning' }, head.verdicts[player.verdict]);
  return html(
    'div',
    { class: `player ${player.verdict}` },
    html('div', { class: 'who' }, name, verdictBadge(player.verdict)),
    html('div', { class: 'why' }, meaning, html('p', { class: 'reason' }, player.reason), coverage(player)),
    action,
  );
}

function playerItem(player) {
  const name = html('h3', {}, linkTo({ player: player.number }, {}, styled(player.name)));
  const words = phrase(player.judged_percent > 0 ? 'worst_hit' : 'their_attacks');
  const attributes = { class: 'action', 'aria-label': `${words}: ${unstyled(player.name)}` };
  return verdictOf(player, name, player.worst && linkTo(player.worst, attributes, words));
}

function playersSection() {
  const list = pagedList(PLAYERS_PER_PAGE, playerItem);
  const search = PLAYERS.length > PLAYERS_PER_PAGE && nameSearch(PLAYERS, (player) => player.name, list.show);
  list.show(PLAYERS);
  const header = html('header', {}, html('h2', {}, phrase(PLAYERS.length > 1 ? 'players' : 'player')), search.box);
  return html('section', { id: 'players' }, header, list.element, search.nothing, note(phrase('caution')));
}

function playersTable() {
  const table = sortableTable({
    label: phrase('by_player'),
    columns: head.player_columns,
    cellsOf: (player) => player.cells,
    placeOf: (player) => ({ player: player.number }),
  });
  table.show(PLAYERS);
  return table.element;
}
