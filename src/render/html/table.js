// Tables that sort and turn pages.

const ROWS_PER_PAGE = 20;
const COLLATOR = new Intl.Collator('en', { numeric: true });

/** The figure that a cell starts with. A cell such as `miss` or `-` has none. */
function figureIn(text) {
  const figure = parseFloat(text);
  return Number.isNaN(figure) ? null : figure;
}

/** In a column of figures, the cells without one come last in both directions. */
function sortedRows(rows, textOf, isFigures, direction) {
  const keyed = rows.map((row) => ({ row, key: isFigures ? figureIn(textOf(row)) : textOf(row) }));
  const compare = isFigures
    ? (a, b) => (a === null) - (b === null) || direction * (a - b)
    : (a, b) => direction * COLLATOR.compare(a, b);
  return keyed.sort((a, b) => compare(a.key, b.key)).map(({ row }) => row);
}

function tableFrame(label, headings, body) {
  const table = html('table', { 'aria-label': label }, html('thead', {}, html('tr', {}, headings)), body);
  return html('div', { class: 'scroll' }, table);
}

function tableRow(columns, contents, attributes = {}) {
  return html('tr', attributes, contents.map((content, index) => html('td', { class: columns[index].align }, content)));
}

/** For a few rows whose order is part of their meaning. Each row is a list of texts. */
function fixedTable(label, columns, rows) {
  const heading = ({ title, align, mark }) => html('th', { scope: 'col', class: align }, mark, styled(title));
  const body = html('tbody', {}, rows.map((cells) => tableRow(columns, cells.map(styled))));
  return tableFrame(label, columns.map(heading), body);
}

/**
 * A row for which `placeOf` gives a place leads there, and its first cell is a link. With `isChooser` the arrow keys
 * go from row to row, and only one link is a tab stop, so a long table is one step in the tab order.
 */
function sortableTable({ label, columns, cellsOf, placeOf, isChooser = false, pageSize = ROWS_PER_PAGE }) {
  let [given, rows, chosen, page, order] = [[], [], null, 0, null];
  const body = html('tbody', { onkeydown: isChooser && onKey });
  const headings = columns.map(({ title, align, hint }, index) => {
    const button = html('button', { type: 'button', onclick: () => sortBy(index) }, styled(title));
    return html('th', { scope: 'col', class: align, title: hint }, button);
  });
  const pages = pager(pageSize, (step) => {
    page += step;
    draw();
  });

  function sort() {
    if (!order) return given;
    const textOf = (row) => unstyled(cellsOf(row)[order.index]);
    return sortedRows(given, textOf, columns[order.index].align === 'right', order.direction);
  }

  function sortBy(index) {
    // Of figures, the largest are what a reader looks for.
    const first = columns[index].align === 'right' ? -1 : 1;
    order = { index, direction: order?.index === index ? -order.direction : first };
    for (const heading of headings) heading.removeAttribute('aria-sort');
    headings[index].setAttribute('aria-sort', order.direction > 0 ? 'ascending' : 'descending');
    [rows, page] = [sort(), 0];
    draw();
  }

  function draw() {
    const visible = pages.turnTo(page, rows);
    const tabStop = visible.includes(chosen) ? chosen : visible[0];
    const drawRow = (row) => {
      const [first, ...others] = cellsOf(row).map(styled);
      const place = placeOf(row);
      if (!place) return tableRow(columns, [first, ...others]);
      const link = linkTo(place, { tabindex: isChooser && row !== tabStop && -1 }, first);
      const onclick = (event) => event.target.closest('a') || go(place);
      return tableRow(columns, [link, ...others], { class: 'leads', 'aria-current': row === chosen && 'true', onclick });
    };
    const hadFocus = body.contains(document.activeElement);
    replaceContent(body, visible.map(drawRow));
    if (hadFocus) body.querySelector('[aria-current] a')?.focus({ preventScroll: true });
  }

  /** Turns to the page that holds the chosen row. */
  function show(newRows, newChosen = null) {
    [given, chosen] = [newRows, newChosen];
    rows = sort();
    page = Math.floor(Math.max(rows.indexOf(chosen), 0) / pageSize);
    draw();
  }

  function onKey(event) {
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -pageSize, PageDown: pageSize, Home: -Infinity, End: Infinity };
    if (!(event.key in steps) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const wanted = page * pageSize + event.target.closest('tr').sectionRowIndex + steps[event.key];
    show(given, rows[clamp(wanted, 0, rows.length - 1)]);
    document.activeElement.scrollIntoView({ block: 'nearest' });
    go(placeOf(chosen), { isStep: true });
  }

  /** The row that is `step` from the chosen one, in the order shown. */
  const neighbour = (step) => rows[rows.indexOf(chosen) + step];
  return { element: html('div', { class: 'rows' }, tableFrame(label, headings, body), pages.element), show, neighbour };
}

/** A table of the view model. */
function dataTable(label, { columns, rows, links }) {
  const table = sortableTable({
    label,
    columns,
    cellsOf: (index) => rows[index],
    placeOf: (index) => (FIGHTS.has(links[index]?.fight) ? links[index] : null),
  });
  table.show([...rows.keys()]);
  return table.element;
}
