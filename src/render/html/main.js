// Puts the page together. This file comes last, since it runs the others.

function pageHeader() {
  const scope = summary.findings && html('p', { id: 'scope' }, styled(summary.findings.scope));
  return html('header', {}, html('h1', {}, phrase('title')), scope);
}

function pageFooter() {
  return html(
    'footer',
    { id: 'settings' },
    html('h2', {}, phrase('settings')),
    html('p', {}, joined(head.settings.map((setting) => html('code', {}, setting)), ' ')),
    note(phrase('footer', { version: head.version })),
  );
}

function showReport() {
  const page = document.querySelector('main');
  const fights = readFights();
  const card = (id, ...content) => html('section', { class: 'card', id }, content);
  const sessions = phrase('sessions');
  replaceContent(
    page,
    pageHeader(),
    summarySection(),
    summary.verdicts.length > 0 && card('players', blocks(phrase('verdicts'), summary.verdicts)),
    summary.server_table && card('reports', blocks(phrase('matched_rows'), summary.server_table)),
    summary.sessions && card('sessions', html('h2', {}, sessions), blocks(sessions, summary.sessions)),
  );
  if (fights.length > 0) appendFights(page, fights);
  page.append(pageFooter());
}

showReport();
