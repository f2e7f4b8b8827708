// Numbers and names as text, in the terminal report's conventions.

/** What stands for a figure that was not measured. A zero would read as a clean record. */
const UNKNOWN = '-';

/** Spells out control characters and direction overrides, which could hide or disguise part of a name. */
function printable(text) {
  const hidden = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
  return text.replace(hidden, (character) => `\\u{${character.codePointAt(0).toString(16)}}`);
}

function shortened(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : text;
}

function integer(value) {
  return value.toLocaleString('en-US');
}

function counted(count, noun) {
  return `${integer(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** To the thousandth, with zero as `0`. A hostile client can send a click 1e38 blocks away. */
function blocks(value) {
  if (Math.abs(value) < 0.0005) return '0';
  return Math.abs(value) < 1e6 ? value.toFixed(3) : value.toExponential(1);
}

function sentence(clause) {
  return `${clause[0].toUpperCase()}${clause.slice(1)}.`;
}

function known(covered, count) {
  return covered > 0 ? integer(count) : UNKNOWN;
}

/** A replayed count, with its range if the arrival times leave it open. */
function estimate(covered, { likely, least, most }) {
  const range = covered > 0 && least !== most && ` (${integer(least)}–${integer(most)})`;
  return [known(covered, likely), range && html('span', { class: 'range' }, range)];
}
