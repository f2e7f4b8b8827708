// Puts the page together. This file comes last, since it runs the others.

function pageHeader(fights) {
  const { counts } = summary;
  const captures = [...new Set(fights.map((fight) => fight.capture))];
  const scope = [
    captures.length === 1 ? foreign(captures[0]) : counted(captures.length, 'capture'),
    ` · ${counted(counts.attacks, 'attack')} in ${counted(summary.fights, 'fight')}`,
    ` of ${counted(summary.sessions, 'session')}, ${integer(counts.judged)} judged`,
  ];
  return html('header', {}, html('h1', {}, 'hitaudit report'), fights.length > 0 && html('p', { id: 'scope' }, scope));
}

function pageFooter() {
  const pairs = Object.entries(settings).map(([key, value]) => html('code', {}, `${key}=${value}`));
  return html(
    'footer',
    { id: 'settings' },
    html('h2', {}, 'Settings'),
    html('p', {}, joined(pairs, ' ')),
    note(
      'Lengths are in blocks. The check’s source is private, so its boxes, padding, ack and CPS are assumed. ',
      `Made by hitaudit ${version}.`,
    ),
  );
}

function showReport() {
  const page = document.querySelector('main');
  const fights = readFights();
  replaceContent(
    page,
    pageHeader(fights),
    summarySection(),
    reports && reportsSection(),
    // With one fight to a session, the list of fights says the same.
    summary.sessions > 1 && summary.fights > summary.sessions && sessionsSection(),
  );
  if (fights.length > 0) appendFights(page, fights);
  page.append(pageFooter());
}

showReport();
