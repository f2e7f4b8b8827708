// Opens reports that the binary wrote in headless Chromium. From this folder:
//
//     npm install && HITAUDIT=../../target/release/hitaudit npm test
//
// Chromium is taken from $CHROMIUM, or else from PATH.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { after, before, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const SCREEN = { width: 1280, height: 720 };
const PHONE = { viewport: { width: 360, height: 740 }, colorScheme: 'dark' };
const MODELS = ['interp', 'acked'];

let browser;
let scratch;
let files = 0;

function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return process.env.CHROMIUM ?? candidates.find(existsSync) ?? assert.fail('put chromium on PATH, or set CHROMIUM');
}

before(async () => {
  assert.ok(process.env.HITAUDIT, 'set HITAUDIT to the path of the binary');
  scratch = mkdtempSync(join(tmpdir(), 'hitaudit-report-'));
  browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] });
});

after(async () => {
  await browser?.close();
  if (scratch) rmSync(scratch, { recursive: true });
});

/** One run's HTML report, and its JSON and terminal output to check the page against. */
function analyze(fixture, ...options) {
  const base = join(scratch, `run-${files++}`);
  const outputs = ['--output', `${base}.html`, '--output', `${base}.json`];
  const command = ['analyze', isAbsolute(fixture) ? fixture : `fixtures/${fixture}`, ...options, ...outputs];
  const terminal = execFileSync(resolve(process.env.HITAUDIT), command, { cwd: ROOT, stdio: 'pipe', encoding: 'utf8' });
  const read = (extension) => readFileSync(`${base}.${extension}`, 'utf8');
  return { report: read('html'), json: JSON.parse(read('json')), terminal };
}

/** A report with its data blocks of one kind changed in place, for the cases that no small fixture has. */
function edited(report, kind, change) {
  const blocks = new RegExp(`(<script type="application/json" class="${kind}">)([^<]*)`, 'g');
  return report.replace(blocks, (_, tag, data) => {
    const value = JSON.parse(data);
    change(value);
    return tag + JSON.stringify(value).replaceAll('<', '\\u003c');
  });
}

/** Runs `check` on the open report. Any console error, exception or request for another file fails the test. */
async function viewing(report, check, options = {}) {
  const path = join(scratch, `view-${files++}.html`);
  writeFileSync(path, report);
  const address = pathToFileURL(path).href;
  const page = await browser.newPage({ viewport: SCREEN, ...options });
  const problems = [];
  // This only ends the wait for an element that will never come. No check is a race against it.
  page.setDefaultTimeout(300_000);
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && problems.push(message.text()));
  page.on('pageerror', (error) => problems.push(error.stack));
  page.on('request', (request) => request.url() !== address && problems.push(`requested ${request.url()}`));
  try {
    await page.goto(address);
    assert.deepEqual(problems, []);
    await check(page);
    assert.deepEqual(problems, []);
  } finally {
    await page.close();
  }
}

/** The text of each cell in a table's body, without the explanations in small print. */
function cells(page, scope) {
  return page.locator(`${scope} tbody tr`).evaluateAll((rows) => {
    const text = (cell) => [...cell.childNodes].filter((node) => node.nodeName !== 'SMALL').map((n) => n.textContent);
    return rows.map((row) => [...row.cells].map((cell) => text(cell).join('')));
  });
}

const figures = async (page) => (await cells(page, '#counts')).map((row) => row.slice(1));
const textOf = (page, selector) => page.locator(selector).textContent();
const elementCount = (page) => page.locator('*').count();
const ranged = ({ likely, least, most }) => (least === most ? `${likely}` : `${likely} (${least}-${most})`);

/** Does something that changes the address, and waits until the page has followed it. */
async function following(page, act) {
  await page.evaluate(() => {
    window.followed = new Promise((done) => addEventListener('hashchange', () => done(), { once: true }));
  });
  await act();
  await page.evaluate(() => window.followed);
}

const visit = (page, place) => following(page, () => page.evaluate((hash) => location.assign(hash), `#${place}`));
const follow = (page, name) => following(page, () => page.getByRole('link', { name }).first().click());
const press = (page, key) => following(page, () => page.keyboard.press(key));
const shownAttack = async (page) => Number((await textOf(page, '.which')).match(/^Attack (\d+)/)[1]);
const attacksOf = (json) => json.fights.flatMap((fight) => fight.attacks);

async function choose(page, name) {
  const radio = page.getByRole('radio', { name });
  if (!(await radio.isChecked())) await following(page, () => radio.click());
}

/** The rows of every page of a table, from the one that is shown. */
async function allCells(page, scope) {
  const rows = await cells(page, scope);
  const next = page.locator(`${scope} .rows button[aria-disabled=false]`, { hasText: 'Next' });
  while (await next.isVisible()) {
    await next.click();
    rows.push(...(await cells(page, scope)));
  }
  return rows;
}

/** An honest player, and after them one with an enlarged box. */
const twoPlayers = () => analyze('stacks/drawn.jsonl', 'fixtures/stacks/enlarged.jsonl');

function expectedFigures({ trackers, summary: { counts } }, models = MODELS) {
  const replayed = (pick) => trackers.map((name) => ranged(pick(counts.trackers[name])));
  return [
    ...models.map((model) => [`${counts.recorded[model].fouls}`, ...replayed((tracker) => tracker.fouls[model])]),
    ['', ...replayed((tracker) => tracker.misses)],
  ];
}

for (const [fixture, verdict] of [
  ['duel-snap.pcap', /^Honest play explains every player's clicks/],
  ['part-time.pcap', /^No known honest client explains the hits of 1 of 1 player/],
]) {
  test(`the first screen of ${fixture} has the numbers of the JSON output`, async () => {
    const { report, json } = analyze(fixture);
    const { counts, client_fits: fits } = json.summary;
    const causes = new Set(MODELS.flatMap((model) => Object.keys(counts.recorded[model].causes)));
    const causeRow = (cause) => [cause, ...MODELS.map((model) => `${counts.recorded[model].causes[cause] ?? 0}`)];
    await viewing(report, async (page) => {
      assert.match(await textOf(page, '#verdict'), verdict);
      const [player] = json.players;
      assert.equal(await page.title(), `${player.attacker}: ${player.verdict} · hitaudit report`);
      assert.deepEqual(await figures(page), expectedFigures(json));
      assert.deepEqual((await cells(page, '#causes')).sort(), [...causes].map(causeRow).sort());
      assert.deepEqual(await page.locator('#fits strong').allTextContents(), Object.keys(fits));
      const { y, height } = await page.locator('#players').boundingBox();
      assert.ok(y + height <= SCREEN.height, 'the answer needs no scrolling');
    });
  });
}

for (const [fixture, ...options] of [
  ['duel-snap.pcap'],
  ['part-time.pcap'],
  ['odd-names.pcap'],
  ['proxy-v4.pcap2', '--ack-source', 'raknet'],
  ['stacks/drawn.jsonl', 'fixtures/stacks/enlarged.jsonl'],
]) {
  test(`the page says what the terminal says of ${fixture}`, async () => {
    const { report, json, terminal } = analyze(fixture, '--all', ...options);
    const squeezed = (line) => line.trim().replace(/\s+/g, ' ');
    const lines = terminal.split('\n').map(squeezed);
    const rows = async (page, scope) => (await cells(page, scope)).map((row) => squeezed(row.join(' ')));
    await viewing(report, async (page) => {
      const sentences = await page.locator('#verdict, #quality > p, #summary .apart p, #summary .apart li').allTextContents();
      const tables = (await Promise.all(['#counts', '#by_player', '#quality'].map((id) => rows(page, id)))).flat();
      assert.equal(await page.locator('#quality').count(), Number(terminal.includes('How good is the check?')));
      for (const line of [...sentences, ...tables]) assert.ok(lines.includes(line), line);
      const players = await page.locator('#players .player').evaluateAll((all) =>
        all.map((player) => {
          const part = (selector) => player.querySelector(selector).textContent;
          return `${part('h3')}: ${part('.badge')}. ${part('.coverage')}. ${part('.reason')}`;
        }),
      );
      assert.deepEqual(players.map(squeezed), lines.slice(1, 1 + json.players.length));

      const fouls = [];
      for (const { fight, attacks } of json.fights) {
        for (const model of MODELS) {
          const first = attacks.find((attack) => attack[`${model}_foul`]) ?? attacks[0];
          await visit(page, `fight=${fight}&attack=${first.attack}&rule=${model}&list=recorded+fouls`);
          // The terminal has no column for the whole deviation.
          fouls.push(...(await allCells(page, '#attacks')).map((row) => squeezed(row.toSpliced(1, 1).join(' '))));
        }
      }
      assert.deepEqual(fouls, lines.filter((line) => /^foul \d/.test(line)));
    });
  });
}

/** Measures the drawing with its own scale bar, in blocks. */
function measureScene(page) {
  return page.locator('.drawing').evaluate((drawing) => {
    const bar = drawing.querySelector('.scale');
    const perBlock = bar.previousElementSibling.getBBox().width / parseFloat(bar.textContent);
    const widths = (selector) => [...drawing.querySelectorAll(selector)].map((box) => box.getBBox().width / perBlock);
    const deviation = drawing.querySelector('.deviation').getTotalLength() / perBlock;
    return { confirmed: widths('.confirmed'), held: widths('.held'), deviation };
  });
}

test('choosing a foul, by mouse or keyboard, draws its boxes and deviation to scale', async () => {
  const { report, json } = analyze('duel-snap.pcap');
  const total = json.fights[0].counts.recorded.interp.fouls;
  await viewing(report, async (page) => {
    async function expectFoul(number) {
      const [title, , deviationH] = await page.locator('#attacks [aria-current] td').allTextContents();
      assert.equal(title, `foul ${number}`);
      assert.match(await textOf(page, '.finding'), new RegExp(`Foul ${number}:`));
      const { confirmed, held, deviation } = await measureScene(page);
      assert.deepEqual([...confirmed, ...held].map((width) => width.toFixed(2)), ['0.80', '0.80', '0.80', '0.80']);
      assert.ok(Math.abs(deviation - Number(deviationH)) < 0.002, `drew ${deviation} for ${deviationH}`);
      assert.equal(await page.locator('.drawing .mark.ink-recorded').count(), 1);
      assert.ok((await page.locator('.drawing .ray').count()) > 0);
    }
    await visit(page, 'fight=1');
    await page.getByRole('checkbox', { name: /honest game/ }).check();
    await follow(page, /^foul 5$/);
    await expectFoul(5);
    // Through the end of the page and onto the next.
    for (let number = 6; number <= total; number++) {
      await press(page, 'ArrowDown');
      await expectFoul(number);
    }
    await choose(page, 'acked positions');
    assert.match(await textOf(page, '#fight .empty'), /^No judged attack in this fight is a foul under acked/);
    await choose(page, /^lerp/);
    assert.match(await textOf(page, '.finding'), /Replayed by lerp/);
  });
});

test('the server’s boxes have its padding, and the trackers’ have the client’s', async () => {
  const profile = join(scratch, 'thin.toml');
  writeFileSync(profile, 'padding = 0.05');
  await viewing(analyze('duel-snap.pcap', '--profile', profile).report, async (page) => {
    await follow(page, /worst hit/);
    await page.getByRole('checkbox', { name: /honest game/ }).check();
    const { confirmed, held } = await measureScene(page);
    assert.deepEqual([...confirmed, ...held].map((width) => width.toFixed(2)), ['0.70', '0.70', '0.80', '0.80']);
  });
});

test('a vertical deviation and a far click are said in words, and the boxes stay legible', async () => {
  const { report } = analyze('duel-snap.pcap');
  const raise = ({ rules }) => rules.forEach((rule) => rule?.fouls[0] && (rule.fouls[0].height = '1.100 blocks above'));
  const fling = ({ clicks }) => (clicks[0] = [3e38, 0]);
  for (const [move, words] of [
    [raise, /mostly vertical.* 1\.100 blocks above the box/],
    [fling, /Too far away to draw: the recorded click/],
  ]) {
    const moved = edited(report, 'detail', ({ attacks }) => attacks.forEach(({ detail }) => detail && move(detail)));
    await viewing(moved, async (page) => {
      await follow(page, /worst hit/);
      assert.match(await textOf(page, '.scene .caveat'), words);
      assert.ok((await page.locator('.drawing .confirmed').first().boundingBox()).width > 50);
    });
  }
});

test('hostile names stay text, in HTML and in SVG', async () => {
  const { report, json } = analyze('odd-names.pcap');
  assert.ok(json.fights.some((fight) => fight.target.includes('<b>')));
  const spelled = (name) => name.replace(/\p{Cc}/gu, (control) => `\\u{${control.codePointAt(0).toString(16)}}`);
  await viewing(report, async (page) => {
    for (const { fight, target } of json.fights) {
      await visit(page, `fight=${fight}`);
      assert.equal(await page.locator('#fight h2 bdi').last().textContent(), spelled(target));
      assert.ok((await textOf(page, '.drawing title')).includes(spelled(target)));
      assert.equal(await page.locator('bdi *, .drawing title *, .drawing .name *').count(), 0);
    }
  });
});

test('with nothing judged or no fights, there is no reassuring zero', async () => {
  await viewing(analyze('proxy-v4.pcap2', '--ack-source', 'raknet').report, async (page) => {
    assert.match(await textOf(page, '#verdict'), /no evidence/);
    assert.deepEqual(await figures(page), [['-', '-', '-'], ['-', '-', '-'], ['', '-', '-']]);
    await follow(page, /See the attacks/);
    assert.match(await textOf(page, '.finding h3'), /^Not judged/);
    assert.equal(await textOf(page, '.lane'), 'unverifiable');
  });
  // The capture ends before its first attack, and inside a frame, which draws a warning.
  const cut = join(scratch, 'cut.pcap');
  writeFileSync(cut, readFileSync(join(ROOT, 'fixtures/duel-snap.pcap')).subarray(0, 6000));
  const { report, json } = analyze(cut, '--keys', 'fixtures/duel-snap.keys');
  assert.ok(json.warnings.length > 0);
  await viewing(report, async (page) => {
    assert.match(await textOf(page, '#verdict'), /^No attacks were found/);
    assert.equal(await page.locator('table').count(), 0);
    assert.deepEqual(await page.locator('#warnings li').allTextContents(), json.warnings);
  });
});

test('--model narrows the view, and --reports shows its match', async () => {
  const table = join(scratch, 'table.csv');
  writeFileSync(table, 'Report,Deviation H,ack,CPS\nfoul 1,0.816,0 ms,8\nfoul 5,0.354,21 ms,7\nfoul 6,0.435,33 ms,7\n');
  const { report, json } = analyze('duel-snap.pcap', '--model', 'interp', '--reports', table);
  await viewing(report, async (page) => {
    assert.deepEqual(await figures(page), expectedFigures(json, ['interp']));
    assert.doesNotMatch(await textOf(page, 'main'), /\backed\b/);
    assert.match(await textOf(page, '#reports'), /interpolated positions/);
    assert.deepEqual((await cells(page, '#reports')).map(([title]) => title), ['foul 1', 'foul 5', 'foul 6']);
    assert.equal(await textOf(page, '#table_finding'), json.reports.finding);
    await follow(page, 'foul 5');
    assert.match(await textOf(page, '.finding'), /^Attack 14 .*Foul 5: it landed 0\.354/);
  });
});

test('another check has its flags and its own rules, and says what a rule did not measure', async () => {
  const { report, json } = analyze('steady-echo.pcap', '--check', 'oomph');
  await viewing(report, async (page) => {
    assert.equal(await textOf(page, '#flags h2'), `Oomph raises ${json.flags.length} flags in the replay`);
    const open = async (rule) => {
      await page.goto(`${page.url().split('#')[0]}#fight=1&attack=20&rule=${rule}`);
      await page.reload();
    };
    await open('hitbox_a');
    assert.equal(await textOf(page, '.finding h3'), 'Not measured by this rule');
    await open('reach_b');
    assert.match(await textOf(page, '.finding'), /No foul.*under Reach B/);
    assert.match(await textOf(page, '#attacks'), /Blocks beyond the limit/);
    assert.doesNotMatch(await textOf(page, 'main'), /acked|interpolated positions|0\.0085|Deviation H/);
  });
});

test('a tracker of the user’s own gets a column and a box, and a phone does not scroll sideways', async () => {
  const tracker = join(scratch, 'snap.cjs');
  writeFileSync(
    tracker,
    `let feet;
    require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const [word, ...values] = line.split(' ');
      if (word === 'query') console.log(feet);
      else if (word !== 'tick') feet = values.slice(0, 3).join(' ');
    });`,
  );
  const { report, json } = analyze('duel-snap.pcap', '--tracker', `mine='${process.execPath}' '${tracker}'`);
  const check = async (page) => {
    assert.deepEqual(json.trackers, ['snap', 'lerp', 'mine']);
    assert.deepEqual(await figures(page), expectedFigures(json));
    await follow(page, /worst hit/);
    await choose(page, /^mine/);
    assert.equal(await page.locator('.drawing .held').count(), 3);
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= PHONE.viewport.width);
  };
  await viewing(report, check, PHONE);
});

test('a player leads to their worst hit, whose address survives a reload and the Back button', async () => {
  const { report, json } = twoPlayers();
  const proven = attacksOf(json).filter((attack) => attack.proof);
  const [worst] = proven.toSorted((a, b) => b.interp_dev - a.interp_dev);
  await viewing(report, async (page) => {
    assert.equal(await page.title(), 'BigBot and 1 other player · hitaudit report');
    // By the keyboard alone: past the name, to the link.
    await page.keyboard.press('Tab');
    await page.keyboard.press('Tab');
    await press(page, 'Enter');
    assert.equal(await shownAttack(page), worst.attack);
    assert.match(await textOf(page, '.finding h3'), /^No known honest game/);
    assert.equal(await page.title(), `BigBot, attack ${worst.attack} · hitaudit report`);

    await following(page, () => page.locator('#attacks tbody tr:not([aria-current]) td').last().click());
    await choose(page, 'acked positions');
    const finding = await textOf(page, '.finding');
    assert.notEqual(await shownAttack(page), worst.attack);
    await page.reload();
    assert.equal(await textOf(page, '.finding'), finding);
    await following(page, () => page.goBack());
    await following(page, () => page.goBack());
    assert.equal(await shownAttack(page), worst.attack);
    await following(page, () => page.goBack());
    assert.ok(await page.locator('#players').isVisible());

    await follow(page, /^FrameBot$/);
    assert.equal(await textOf(page, 'h1:visible'), 'FrameBot');
    for (const place of ['fight=99', 'fight=1&attack=9999', 'player=x']) {
      await visit(page, place);
      assert.ok((await page.locator('#lost').isVisible()) && (await page.locator('#players').isVisible()), place);
    }
  });
});

test('every attack opens by its address and its dot, and stays when the model changes', async () => {
  const { report, json } = analyze('duel-snap.pcap', '--fight', '1');
  const attacks = attacksOf(json);
  await viewing(report, async (page) => {
    for (const { attack } of attacks) {
      await visit(page, `fight=1&attack=${attack}`);
      assert.equal(await shownAttack(page), attack);
    }
    // Each outline starts at its dot's left edge, and they are in the order of the attacks.
    const path = await page.locator('.plot .mark.ink-recorded').getAttribute('d');
    const dots = [...path.matchAll(/M([\d.]+) ([\d.]+)a([\d.]+)/g)].map(([, x, y, r]) => ({ x: +x + +r, y: +y }));
    assert.equal(dots.length, attacks.length);
    for (const [index, position] of dots.entries()) {
      await following(page, () => page.locator('.plot svg').click({ position }));
      assert.equal(await shownAttack(page), attacks[index].attack);
    }
    await visit(page, 'fight=1&attack=14');
    await choose(page, 'acked positions');
    assert.match(await textOf(page, '.finding'), /^Attack 14 .*Not flagged/);
  });
});

test('a table sorts by any column, both ways and across its pages', async () => {
  const { report, json } = analyze('duel-snap.pcap');
  const deviations = json.fights[0].attacks.filter((row) => row.interp_foul).map((row) => row.interp_dev);
  const rising = deviations.toSorted((a, b) => a - b).map((deviation) => deviation.toFixed(3));
  await viewing(report, async (page) => {
    await page.locator('#fights').getByRole('button', { name: 'attacks' }).dblclick();
    assert.deepEqual((await cells(page, '#fights')).map(([title]) => title), ['Fight 2', 'Fight 1']);
    await follow(page, 'Fight 1');
    for (const [order, expected] of [['descending', rising.toReversed()], ['ascending', rising]]) {
      await page.getByRole('button', { name: 'Deviation', exact: true }).click();
      assert.equal(await textOf(page, `#attacks [aria-sort=${order}]`), 'Deviation');
      assert.deepEqual((await allCells(page, '#attacks')).map((row) => row[1]), expected);
    }
  });
});

test('a partly judged capture looks unlike a clean one, and says how much was judged', async () => {
  // Without a stretch of its frames, the fight has a gap.
  const whole = readFileSync(join(ROOT, 'fixtures/duel-snap.pcap'));
  const frames = [];
  for (let at = 24; at < whole.length; at += frames.at(-1).length) {
    frames.push(whole.subarray(at, at + 16 + whole.readUInt32LE(at + 8)));
  }
  const damaged = join(scratch, 'damaged.pcap');
  const kept = frames.filter((_, index) => index < frames.length / 2 || index % 15 > 0);
  writeFileSync(damaged, Buffer.concat([whole.subarray(0, 24), ...kept]));
  const { report, json } = analyze(damaged, '--keys', 'fixtures/duel-snap.keys');
  const [{ verdict, findings }] = json.players;
  assert.ok(verdict === 'inconclusive' && findings.judged > 0 && findings.judged < findings.attacks);
  const border = (page) => page.locator('div.player').evaluate((player) => getComputedStyle(player).borderTopStyle);
  await viewing(analyze('duel-snap.pcap').report, async (page) => assert.equal(await border(page), 'solid'));
  await viewing(report, async (page) => {
    assert.equal(await border(page), 'dashed');
    assert.equal(await textOf(page, '.badge'), 'inconclusive');
    assert.equal(await textOf(page, '.coverage'), `Judged ${findings.judged} of ${findings.attacks} attacks`);
    const { fight, attack, status } = attacksOf(json).find((row) => row.status !== 'judged');
    await visit(page, `fight=${fight}&attack=${attack}`);
    assert.match(await textOf(page, '.finding'), new RegExp(`Not judged.*${status}: `));
  });
});

test('on a phone each name is on screen with its verdict, and nothing is cut off', async () => {
  const check = async (page) => {
    const parts = await page.locator('#verdict, #players h3, #players .badge').all();
    assert.equal(parts.length, 5);
    for (const part of parts) {
      const { x, y, width, height } = await part.boundingBox();
      assert.ok(x >= 0 && x + width <= PHONE.viewport.width && y + height <= PHONE.viewport.height);
    }
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= PHONE.viewport.width);
  };
  await viewing(twoPlayers().report, check, PHONE);
});

test('every one of many players can be reached, and no fight is parsed before it is opened', async () => {
  const many = analyze('duel-snap.pcap')
    .report.replace(/<script[^>]* class="player">[^<]*<\/script>/, (block) =>
      Array.from({ length: 500 }, (_, index) => block.replace('SnapClient', `Bot${index}`)).join(''),
    )
    .replace(/(class="detail">)[^<]*/g, '$1unparsed');
  await viewing(many, async (page) => {
    assert.ok((await page.locator('main *').count()) < 1000);
    await page.locator('#players').getByRole('button', { name: 'Next' }).click();
    assert.equal(await textOf(page, '#players h3 >> nth=0'), 'Bot10');
    await page.locator('#players').getByRole('searchbox').fill(' bot499');
    assert.deepEqual(await page.locator('#players h3').allTextContents(), ['Bot499']);
  });
});

test('10,000 attacks in one fight stay small in the DOM', async () => {
  const { report } = analyze('duel-snap.pcap', '--fight', '1');
  const long = edited(report, 'detail', ({ attacks, lists }) => {
    const real = attacks.splice(0);
    for (let index = 0; index < 10_000; index++) {
      attacks.push({ ...real[index % real.length], t: index / 7, number: index + 1 });
    }
    for (const list of lists.flat()) {
      list.rows = [...attacks.keys()].filter((index) => list.rows.includes(index % real.length));
    }
  });
  await viewing(long, async (page) => {
    await visit(page, 'fight=1');
    await follow(page, /^foul 2$/);
    await press(page, 'End');
    assert.ok((await shownAttack(page)) > 9900);
    await page.getByRole('checkbox', { name: /zoom/ }).check();
    assert.ok((await elementCount(page)) < 1000);
  });
});

test('without JavaScript, the page says why it is empty', async () => {
  const check = async (page) => assert.match(await page.locator('main').innerText(), /needs JavaScript/);
  await viewing(analyze('odd-names.pcap').report, check, { javaScriptEnabled: false });
});
