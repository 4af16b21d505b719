// SPDX-License-Identifier: GPL-2.0-or-later
// Text from the log is only assigned to textContent. Only visible rows are put in the DOM.
'use strict';

const [SEQ, TIME, PID, PPID, VERDICT, QUIET, WATCHED, OP, EXE, SUBJECT, RULE, REASON, COMMAND] =
  Array(13).keys();
const VERDICTS = ['allow', 'deny', 'would-deny'];
const CHANGES = new Set(['write', 'create', 'mkdir', 'symlink', 'link', 'rename', 'delete', 'setattr']);
const ROW_HEIGHT = 22;

const $ = id => document.getElementById(id);
const records = JSON.parse($('records').textContent);
const summary = JSON.parse($('summary').textContent);
const bySeq = new Map();
for (const record of records) bySeq.set(record[SEQ], record);

let shown = records;
let chosen = null;
// The filter that was set by a click, not in the form: {label, test, span}.
let narrowed = null;

function add(parent, tag, text = '', className = '') {
  return parent.appendChild(Object.assign(document.createElement(tag), {textContent: text, className}));
}

function addButton(parent, text, className, action) {
  return Object.assign(add(parent, 'button', text, className), {title: text, onclick: action});
}

// Adds a batch of items, and a button for the next.
function addSome(parent, items, size, addItem, from = 0) {
  items.slice(from, from + size).forEach(item => addItem(parent, item));
  if (from + size >= items.length) return;
  const more = addButton(parent, `${items.length - from - size} more…`, 'more', () => {
    more.remove();
    addSome(parent, items, 500, addItem, from + size);
  });
}

function clock(time) {
  const date = new Date(time);
  return `${date.toTimeString().slice(0, 8)}.${String(date.getMilliseconds()).padStart(3, '0')}`;
}

const isRefusal = record => record[VERDICT] && !record[QUIET];
const isNotable = record => record[OP] === 'alert' || isRefusal(record);
const kindOf = record => CHANGES.has(record[OP]) ? 'file changes' : record[OP];
const describe = record => [record[SUBJECT], record[RULE] && `[${record[RULE]}]`, record[REASON]]
  .filter(Boolean).join('  ');

// The list

function drawRows() {
  const first = Math.floor($('scroller').scrollTop / ROW_HEIGHT);
  const count = Math.ceil($('scroller').clientHeight / ROW_HEIGHT) + 1;
  $('rows').replaceChildren();
  $('rows').style.transform = `translateY(${first * ROW_HEIGHT}px)`;
  for (const record of shown.slice(first, first + count)) {
    const row = add($('rows'), 'div', '', 'row');
    const verdict = VERDICTS[record[VERDICT]];
    row.classList.toggle('alert', record[OP] === 'alert');
    row.classList.toggle('chosen', record === chosen);
    row.classList.add(record[QUIET] ? 'quiet' : record[WATCHED] && !record[VERDICT] ? 'watched' : verdict);
    row.dataset.seq = record[SEQ];
    row.onclick = () => choose(record);
    for (const text of [clock(record[TIME]), record[OP] === 'alert' ? '' : verdict, record[OP],
      describe(record), record[PID] ? `${record[EXE]} ${record[PID]}` : '']) add(row, 'span', text);
  }
}

function choose(record) {
  chosen = record;
  $('detail').hidden = false;
  $('detail').textContent = `record ${record[SEQ]}: ${VERDICTS[record[VERDICT]]} ${record[OP]}, by ` +
    `${record[EXE] || 'process'} ${record[PID]} (parent ${record[PPID]})\n${describe(record)}`;
  drawRows();
}

function filter() {
  const words = $('search').value.toLowerCase().split(/\s+/).filter(Boolean);
  const kind = $('kind').value, refused = $('refused').checked;
  const hasWords = record => {
    record.text ??= record.slice(OP, COMMAND).join(' ').toLowerCase();
    return words.every(word => record.text.includes(word));
  };
  shown = records.filter(record => (!kind || kindOf(record) === kind) &&
    (!refused || isNotable(record)) && (!narrowed || narrowed.test(record)) &&
    (!words.length || hasWords(record)));
  $('narrowed').hidden = !narrowed;
  $('narrowed').textContent = narrowed ? `${narrowed.label} ×` : '';
  $('count').textContent = `${shown.length.toLocaleString('en')} of ${records.length.toLocaleString('en')}`;
  $('extent').style.height = `${shown.length * ROW_HEIGHT}px`;
  $('scroller').scrollTop = 0;
  drawRows();
  drawTimeline(narrowed?.span);
}

function narrow(to) {
  narrowed = to;
  filter();
}

// Shows a record among those around it.
function jump(record) {
  $('filters').reset();
  narrow(null);
  choose(record);
  $('scroller').scrollTop = shown.indexOf(record) * ROW_HEIGHT - $('scroller').clientHeight / 2;
  drawRows();
}

// The timeline

const LANES = [
  ['alerts', '--deny', record => record[OP] === 'alert'],
  ['denied', '--deny', isRefusal],
  ['secrets', '--warn', record => record[WATCHED]],
  ['network', '--accent', record => record[OP] === 'connect' && !record[QUIET]],
  ['programs', '--accent', record => record[OP] === 'exec'],
  ['changes', '--accent', record => CHANGES.has(record[OP])],
];
const LANE_HEIGHT = 17, GUTTER = 70, BAR = 4;
const began = records.reduce((least, record) => Math.min(least, record[TIME]), Infinity);
const lasted = records.reduce((most, record) => Math.max(most, record[TIME] - began), 1);
const laneTimes = LANES.map(([, , test]) => records.filter(test).map(record => record[TIME]));
const plotWidth = () => Math.max($('timeline').clientWidth - GUTTER - BAR, BAR);
const xOf = time => (time - began) / lasted * plotWidth();
const timeAt = event => began + (event.offsetX - GUTTER) / plotWidth() * lasted;

function drawTimeline(span) {
  const canvas = $('timeline'), pen = canvas.getContext('2d'), style = getComputedStyle(canvas);
  const paint = name => { pen.fillStyle = style.getPropertyValue(name); };
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '11px system-ui, sans-serif';
  paint('--chosen');
  if (span) pen.fillRect(GUTTER + xOf(span[0]), 0, xOf(span[1]) - xOf(span[0]), LANES.length * LANE_HEIGHT);
  LANES.forEach(([name, colour], lane) => {
    const floor = (lane + 1) * LANE_HEIGHT, bins = new Uint32Array(plotWidth() / BAR + 1);
    for (const time of laneTimes[lane]) bins[Math.floor(xOf(time) / BAR)]++;
    const tallest = Math.log1p(Math.max(...bins));
    paint('--faint');
    pen.fillText(name, 0, floor - 3);
    paint('--line');
    pen.fillRect(GUTTER, floor, plotWidth() + BAR, 1);
    paint(colour);
    bins.forEach((count, bin) => count && pen.fillRect(GUTTER + bin * BAR, floor, BAR - 1,
      -3 - (LANE_HEIGHT - 6) * Math.log1p(count) / tallest));
  });
  paint('--faint');
  for (const [part, side] of [[0, 'left'], [0.25, 'center'], [0.5, 'center'], [0.75, 'center'], [1, 'right']]) {
    pen.textAlign = side;
    pen.fillText(clock(began + part * lasted).slice(0, lasted < 10000 ? 12 : 8),
      GUTTER + part * plotWidth(), canvas.clientHeight - 2);
  }
}

function watchTimeline() {
  let from = null;
  const spanTo = event => [from, timeAt(event)].sort((a, b) => a - b);
  $('timeline').onpointerdown = event => { from = timeAt(event); };
  $('timeline').onpointermove = event => from !== null && event.buttons && drawTimeline(spanTo(event));
  $('timeline').onpointerup = $('timeline').onpointerleave = event => {
    if (from === null) return;
    const span = spanTo(event);
    from = null;
    if (xOf(span[1]) - xOf(span[0]) < BAR) {
      jump(records.find(record => record[TIME] >= span[0]) ?? records.at(-1));
      return;
    }
    narrow({
      label: span.map(time => clock(time).slice(0, 8)).join(' to '), span,
      test: record => record[TIME] >= span[0] && record[TIME] <= span[1],
    });
  };
}

// The process tree

// A fork makes no record, so a process is known from its first one. Pids are reused: one that
// returns with another parent is a new process, unless it was only orphaned.
function growTree() {
  const root = {children: []}, living = new Map();
  const adopt = (pid, parent, name) => {
    const node = {pid, parent, name, children: []};
    parent.children.push(node);
    living.set(pid, node);
    return node;
  };
  for (const record of records) {
    if (!record[PID] || record[OP] === 'start' || !record[EXE]) continue;
    let node = living.get(record[PID]);
    if (record[OP] === 'alert' && !node) continue;
    if (!node || (record[OP] === 'exec' && node.ppid !== record[PPID] && node.ppid !== undefined &&
                  living.has(record[PPID]))) {
      const launched = record[PPID] === records[0][PPID] || record[PPID] <= 1;
      const parent = living.get(record[PPID]) ?? (launched ? root : adopt(record[PPID], root, '(forked)'));
      node = adopt(record[PID], parent, record[EXE]);
    }
    node.ppid = record[PPID] || node.ppid;
    if (record[COMMAND] && !node.ran) Object.assign(node, {name: record[COMMAND], ran: true});
    else if (record[COMMAND] && record[COMMAND] !== node.last) node.name += ` → ${record[COMMAND]}`;
    node.last = record[COMMAND] ?? node.last;
    if (isNotable(record)) for (let up = node; up && !up.notable; up = up.parent) up.notable = true;
    record.node = node;
  }
  return root;
}

function showProcess(node) {
  const family = new Set([node]);
  for (const member of family) member.children.forEach(child => family.add(child));
  narrow({label: `process ${node.pid}`, test: record => family.has(record.node)});
}

function addProcess(parent, node, depth) {
  const branch = node.children.length ? add(parent, 'details') : null;
  const head = branch ? add(branch, 'summary') : add(parent, 'div', '', 'leaf');
  addButton(head, `${node.pid} ${node.name}`, node.notable ? 'deny' : '', () => showProcess(node));
  if (!branch) return;
  const fill = () => {
    branch.ontoggle = null;
    addSome(branch, node.children, 50, (into, child) => addProcess(into, child, depth + 1));
  };
  branch.ontoggle = fill;
  if (depth < 2) {
    fill();
    branch.open = true;
  }
}

// The changes

const LINE_CLASSES = {'+': 'added', '-': 'removed', '@': 'hunk'};

function showDiff(file, button) {
  $('files').querySelector('[aria-pressed]')?.removeAttribute('aria-pressed');
  button.setAttribute('aria-pressed', true);
  $('diff').replaceChildren();
  add($('diff'), 'h2', `${file.kind} ${file.name}`);
  if (file.note) add($('diff'), 'p', file.note);
  for (const line of file.text.split('\n').slice(0, -1)) add($('diff'), 'div', line, LINE_CLASSES[line[0]]);
  $('diff').scrollTop = 0;
}

function addFile(parent, file) {
  const button = addButton(parent, '', 'file', () => showDiff(file, button));
  add(button, 'span', file.kind);
  add(button, 'code', file.name);
}

function listFiles({files, notes}) {
  for (const note of notes) add($('files'), 'p', note);
  files.sort((a, b) => (b.kind === 'git') - (a.kind === 'git') || a.name.localeCompare(b.name));
  addSome($('files'), files, 200, addFile);
  $('files').querySelector('.file')?.click();
}

function showPane(name) {
  for (const pane of ['overview', 'tree', 'files']) {
    $(pane).hidden = pane !== name;
    $(`show-${pane}`).setAttribute('aria-pressed', pane === name);
  }
  if (name === 'tree' && !$('tree').firstChild)
    addSome($('tree'), growTree().children, 50, (into, node) => addProcess(into, node, 0));
  if (name === 'files' && !$('files').firstChild) listFiles(summary.diffs);
  $('diff').hidden = name !== 'files';
  $('log').hidden = name === 'files';
  drawRows();
}

// The overview

function addAlert(parent, alert) {
  const card = add(parent, 'div', '', 'card');
  const cited = new Set([...alert.steps.flat(), alert.seq]);
  addButton(card, alert.name, 'name', () => {
    $('filters').reset();
    narrow({label: alert.name, test: record => cited.has(record[SEQ])});
  });
  add(card, 'small', alert.response === 'alert' ? alert.severity : `${alert.severity}, ${alert.response}`);
  add(card, 'div', alert.reason);
  alert.steps.forEach((step, index) => {
    const record = bySeq.get(step[0]), rest = step.length > 1 ? ' and more' : '';
    if (record)
      addButton(card, `${index + 1}. ${record[OP]} ${record[COMMAND] ?? record[SUBJECT]}${rest}`, 'step',
        () => jump(record));
    else
      add(card, 'div', `${index + 1}. record ${step[0]}, which is not in this page`);
  });
}

function addLine(parent, [kind, subject, remark, times]) {
  const line = add(parent, 'div', '', 'line');
  if (kind) add(line, 'span', kind);
  add(line, 'code', subject);
  add(line, 'span', [times > 1 && `×${times}`, remark].filter(Boolean).join(' '));
}

function addSection(title, items, size, addItem) {
  add($('overview'), 'h2', `${title} (${items.length})`);
  addSome(add($('overview'), 'div'), items, size, addItem);
}

document.title = `${summary.label} – Pinfold report`;
$('label').textContent = summary.label;
for (const fact of summary.facts) add($('facts'), 'div', fact).title = fact;
if (summary.alerts.length) addSection('Alerts', summary.alerts, 20, addAlert);
for (const {title, rows, advice} of summary.sections) {
  addSection(title, rows, 12, addLine);
  if (advice) add(add($('overview'), 'div', '', 'line'), 'code', advice);
}
$('show-files').hidden = !summary.diffs?.files.length && !summary.diffs?.notes.length;
for (const kind of [...new Set(records.map(kindOf))].sort()) add($('kind'), 'option', kind).value = kind;

$('filters').oninput = filter;
$('filters').onsubmit = event => event.preventDefault();
$('narrowed').onclick = () => narrow(null);
$('scroller').onscroll = drawRows;
$('show-overview').onclick = () => showPane('overview');
$('show-tree').onclick = () => showPane('tree');
$('show-files').onclick = () => showPane('files');
window.onresize = () => {
  drawRows();
  drawTimeline(narrowed?.span);
};
watchTimeline();
filter();
