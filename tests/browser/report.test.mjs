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
      assert.ok((await textOf(page, '#players')).includes(`${player.name}: ${player.verdict}. ${player.reason}`));
      assert.deepEqual(await figures(page), expectedFigures(json));
      assert.deepEqual((await cells(page, '#causes')).sort(), [...causes].map(causeRow).sort());
      assert.deepEqual(await page.locator('#fits strong').allTextContents(), Object.keys(fits));
      const { y, height } = await page.locator('#summary').boundingBox();
      assert.ok(y + height <= SCREEN.height, 'the answer needs no scrolling');
    });
  });
}

for (const [fixture, ...options] of [
  ['duel-snap.pcap'],
  ['part-time.pcap'],
  ['odd-names.pcap'],
  ['proxy-v4.pcap2', '--ack-source', 'raknet'],
]) {
  test(`the page says what the terminal says of ${fixture}`, async () => {
    const { report, json, terminal } = analyze(fixture, '--all', ...options);
    const squeezed = (line) => line.trim().replace(/\s+/g, ' ');
    const lines = terminal.split('\n').map(squeezed);
    const rows = async (page, scope) => (await cells(page, scope)).map((row) => squeezed(row.join(' ')));
    await viewing(report, async (page) => {
      const sentences = await page.locator('#verdict, #summary .apart p, #summary .apart li').allTextContents();
      for (const line of [...sentences, ...(await rows(page, '#counts'))]) assert.ok(lines.includes(line), line);

      const fouls = [];
      for (const { fight } of json.fights) {
        if (json.fights.length > 1) await page.getByRole('button', { name: `Fight ${fight}`, exact: true }).click();
        for (const model of await page.getByRole('radio', { name: /positions$/ }).all()) {
          await model.check();
          await page.getByRole('radio', { name: /^recorded/ }).check();
          fouls.push(...(await rows(page, '.fouls')));
          const next = page.locator('.fouls .pager button:enabled', { hasText: 'Next' });
          while (await next.isVisible()) {
            await next.click();
            fouls.push(...(await rows(page, '.fouls')));
          }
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
      const [title, deviationH] = await page.locator('.fouls [aria-current] td').allTextContents();
      assert.equal(title, `foul ${number}`);
      assert.match(await textOf(page, '.scene h4'), new RegExp(`^Foul ${number}:`));
      const { confirmed, held, deviation } = await measureScene(page);
      assert.deepEqual([...confirmed, ...held].map((width) => width.toFixed(2)), ['0.80', '0.80', '0.80', '0.80']);
      assert.ok(Math.abs(deviation - Number(deviationH)) < 0.002, `drew ${deviation} for ${deviationH}`);
      assert.equal(await page.locator('.drawing .mark.ink-recorded').count(), 1);
      assert.ok((await page.locator('.drawing .ray').count()) > 0);
    }
    await page.getByRole('button', { name: 'foul 5', exact: true }).click();
    await expectFoul(5);
    // Through the end of the page and onto the next.
    for (let number = 6; number <= total; number++) {
      await page.keyboard.press('ArrowDown');
      await expectFoul(number);
    }
    await page.getByRole('radio', { name: 'acked positions' }).check();
    assert.match(await textOf(page, '#fight .empty'), /^No judged attack in this fight is a foul under acked/);
    await page.getByRole('radio', { name: /^lerp/ }).check();
    assert.match(await textOf(page, '.scene h4'), /^Replayed by lerp/);
  });
});

test('the server’s boxes have its padding, and the trackers’ have the client’s', async () => {
  const profile = join(scratch, 'thin.toml');
  writeFileSync(profile, 'padding = 0.05');
  await viewing(analyze('duel-snap.pcap', '--profile', profile).report, async (page) => {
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
      assert.match(await textOf(page, '.caveat'), words);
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
      await page.getByRole('button', { name: `Fight ${fight}` }).click();
      await page.getByRole('radio', { name: 'acked positions' }).check();
      await page.getByRole('radio', { name: /^lerp/ }).check();
      assert.equal(await page.locator('#fight h3 bdi').last().textContent(), spelled(target));
      assert.ok((await textOf(page, '.drawing title')).includes(spelled(target)));
      assert.equal(await page.locator('bdi *, .drawing title *, .drawing .name *').count(), 0);
    }
  });
});

test('with nothing judged or no fights, there is no reassuring zero', async () => {
  await viewing(analyze('proxy-v4.pcap2', '--ack-source', 'raknet').report, async (page) => {
    assert.match(await textOf(page, '#verdict'), /no evidence/);
    assert.deepEqual(await figures(page), [['-', '-', '-'], ['-', '-', '-'], ['', '-', '-']]);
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
    assert.match(await textOf(page, '#reports > p >> nth=0'), /^Reproduced by interpolated positions/);
    assert.deepEqual((await cells(page, '#reports')).map(([title]) => title), ['foul 1', 'foul 5', 'foul 6']);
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
  const phone = { viewport: { width: 360, height: 740 }, colorScheme: 'dark' };
  const check = async (page) => {
    assert.deepEqual(json.trackers, ['snap', 'lerp', 'mine']);
    assert.deepEqual(await figures(page), expectedFigures(json));
    assert.equal(await page.locator('.drawing .held').count(), 3);
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= phone.viewport.width);
  };
  await viewing(report, check, phone);
});

test('10,000 attacks stay small in the DOM, in one fight or in many', async () => {
  const { report } = analyze('duel-snap.pcap', '--fight', '1');
  const long = edited(report, 'detail', ({ attacks, lists }) => {
    const real = attacks.splice(0);
    for (let index = 0; index < 10_000; index++) {
      const { detail, ...attack } = real[index % real.length];
      attacks.push({ ...attack, t: index / 7, detail: detail && { ...detail, number: index + 1 } });
    }
    for (const list of lists.flat()) {
      list.rows = [...attacks.keys()].filter((index) => list.rows.includes(index % real.length));
    }
  });
  await viewing(long, async (page) => {
    await page.getByRole('button', { name: 'foul 1', exact: true }).click();
    await page.keyboard.press('End');
    assert.match(await textOf(page, '.scene > .note >> nth=0'), /^Attack (99\d\d|10000),/);
    await page.getByRole('checkbox', { name: /zoom/ }).check();
    assert.ok((await elementCount(page)) < 1000);
  });

  // Only the first fight's attacks are valid JSON, which shows that the others are not parsed at load.
  const fightBlocks = /(<script[^>]* class="fight">[^<]*<\/script>\s*<script[^>]*>)[^<]*<\/script>/;
  const many = report.replace(fightBlocks, (both, start) => both + `${start}unparsed</script>`.repeat(140));
  await viewing(many, async (page) => {
    assert.equal(await page.locator('#fights tbody tr').count(), 10);
    assert.ok((await page.locator('main *').count()) < 1000);
  });
});

test('without JavaScript, the page says why it is empty', async () => {
  const check = async (page) => assert.match(await page.locator('main').innerText(), /needs JavaScript/);
  await viewing(analyze('odd-names.pcap').report, check, { javaScriptEnabled: false });
});
