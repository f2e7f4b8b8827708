// Tables and controls.

function tableOf(label, columns, rows) {
  const heading = ({ title, align, hint, mark }) =>
    html('th', { scope: 'col', class: align, title: hint }, mark, styled(title));
  const parts = [html('thead', {}, html('tr', {}, columns.map(heading))), html('tbody', {}, rows)];
  return html('div', { class: 'scroll' }, html('table', { 'aria-label': label }, parts));
}

function tableRow(columns, contents, attributes = {}) {
  return html('tr', attributes, contents.map((content, index) => html('td', { class: columns[index].align }, content)));
}

/** Each row is a list of texts. */
function dataTable(label, columns, rows) {
  return tableOf(label, columns, rows.map((cells) => tableRow(columns, cells.map(styled))));
}

/** The blocks of a document that the terminal shows too. `label` names its table to a screen reader. */
function blocks(label, content) {
  const layouts = {
    heading: (text) => html('h2', {}, styled(text)),
    title: (text) => note(styled(text)),
    footnote: (text) => note(styled(text)),
    lines: (lines) => lines.map((line) => html('p', {}, styled(line))),
    code: (code) => html('pre', {}, code),
    table: ({ columns, rows }) => dataTable(label, columns, rows),
  };
  return content.flatMap(Object.entries).map(([kind, block]) => layouts[kind](block));
}

/** Previous and next buttons. They are updated in place, so that they keep the focus. */
function pager(pageSize, onTurn) {
  const position = html('span', { 'aria-live': 'polite' });
  const previous = html('button', { type: 'button', onclick: () => onTurn(-1) }, phrase('previous'));
  const next = html('button', { type: 'button', onclick: () => onTurn(1) }, phrase('next'));
  const element = html('div', { class: 'pager' }, previous, next, position);

  /** Shows the position, and returns the page's items. */
  function turnTo(page, items) {
    const start = page * pageSize;
    const end = Math.min(start + pageSize, items.length);
    element.hidden = items.length <= pageSize;
    previous.disabled = start === 0;
    next.disabled = end === items.length;
    position.textContent = phrase('position', { first: start + 1, last: end, total: items.length });
    return items.slice(start, end);
  }
  return { element, turnTo };
}

/**
 * A paged table in which one row is chosen, by a click or by the arrow keys. The first cell of a row is a button, and
 * only one of those is a tab stop, so a long table is one step in the tab order.
 */
function chooser({ label, columns, cellsOf, pageSize, onChoose }) {
  let rows = [];
  let chosen = null;
  let page = 0;
  const holder = html('div', { onkeydown: onKey });
  const pages = pager(pageSize, (step) => {
    page += step;
    draw();
  });

  function draw() {
    const visible = pages.turnTo(page, rows);
    const tabStop = visible.includes(chosen) ? chosen : visible[0];
    const drawRow = (row) => {
      const [first, ...others] = cellsOf(row).map(styled);
      const button = html('button', { type: 'button', class: 'choice', tabindex: row === tabStop ? 0 : -1 }, first);
      const attributes = { 'aria-current': row === chosen && 'true', onclick: () => choose(row) };
      return tableRow(columns, [button, ...others], attributes);
    };
    replaceContent(holder, tableOf(label, columns, visible.map(drawRow)));
  }

  /** Unless told which, shows the page that holds the chosen row. */
  function show(newRows, newChosen, newPage) {
    [rows, chosen] = [newRows, newChosen];
    page = newPage ?? Math.floor(Math.max(rows.indexOf(chosen), 0) / pageSize);
    draw();
  }

  function choose(row) {
    const { scrollLeft } = holder.firstChild;
    show(rows, row);
    holder.firstChild.scrollLeft = scrollLeft;
    holder.querySelector('[aria-current] button').focus({ preventScroll: true });
    onChoose(row);
  }

  function onKey(event) {
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -pageSize, PageDown: pageSize, Home: -Infinity, End: Infinity };
    const focused = event.target.closest('tr');
    if (!focused || !(event.key in steps) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const wanted = page * pageSize + focused.sectionRowIndex + steps[event.key];
    choose(rows[clamp(wanted, 0, rows.length - 1)]);
    document.activeElement.scrollIntoView({ block: 'nearest' });
  }

  return { element: html('div', { class: 'chooser' }, holder, pages.element), show };
}

/** Radio buttons in a row. An option has a `value` and a `label`. */
function segmented(title, options, chosen, onChange) {
  const button = ({ value, label }) => {
    const input = html('input', { type: 'radio', name: title, checked: value === chosen });
    input.addEventListener('change', () => onChange(value));
    return html('label', {}, input, html('span', {}, label));
  };
  const attributes = { class: 'segmented', role: 'radiogroup', 'aria-label': title };
  return html('div', attributes, html('span', { class: 'note' }, title), options.map(button));
}
