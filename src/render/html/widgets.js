// Tables and controls.

/** A column has a `title`, a `cell` function from a row to its content, and perhaps `numeric` and a `hint`. */
function dataTable(label, columns, rows, rowAttributes = () => ({})) {
  const align = (column) => column.numeric && 'numeric';
  const heading = (column) => html('th', { scope: 'col', class: align(column), title: column.hint }, column.title);
  const cells = (row) => columns.map((column) => html('td', { class: align(column) }, column.cell(row)));
  const head = html('thead', {}, html('tr', {}, columns.map(heading)));
  const body = html('tbody', {}, rows.map((row) => html('tr', rowAttributes(row), cells(row))));
  return html('div', { class: 'scroll' }, html('table', { 'aria-label': label }, head, body));
}

/** Previous and next buttons. They are updated in place, so that they keep the focus. */
function pager(pageSize, onTurn) {
  const position = html('span', { 'aria-live': 'polite' });
  const previous = html('button', { type: 'button', onclick: () => onTurn(-1) }, 'Previous');
  const next = html('button', { type: 'button', onclick: () => onTurn(1) }, 'Next');
  const element = html('div', { class: 'pager' }, previous, next, position);

  /** Shows the position, and returns the page's items. */
  function turnTo(page, items) {
    const start = page * pageSize;
    const end = Math.min(start + pageSize, items.length);
    element.hidden = items.length <= pageSize;
    previous.disabled = start === 0;
    next.disabled = end === items.length;
    position.textContent = `${integer(start + 1)}–${integer(end)} of ${integer(items.length)}`;
    return items.slice(start, end);
  }
  return { element, turnTo };
}

/**
 * A paged table in which one row is chosen, by a click or by the arrow keys. The first cell of a row is a button, and
 * only one of those is a tab stop, so a long table is one step in the tab order.
 */
function chooser({ label, columns: [first, ...others], pageSize, onChoose }) {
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
    const button = (row) =>
      html('button', { type: 'button', class: 'choice', tabindex: row === tabStop ? 0 : -1 }, first.cell(row));
    const attributes = (row) => ({ 'aria-current': row === chosen && 'true', onclick: () => choose(row) });
    replaceContent(holder, dataTable(label, [{ ...first, cell: button }, ...others], visible, attributes));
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
