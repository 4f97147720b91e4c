// The one colour and name of each part of a time, for every chart. The hues are Paul Tol's "muted" scheme, which
// colour-blind readers tell apart. Overheads are grey, and stripes stand in for further hues.
/* global duration, percent, withTooltip */
/* exported PARTS, STRIPE, inkOn, inPartOrder, partLabel, partLegend, partsBar, shareColumn, paintDots */

const STRIPE = '#f4f4f4';
const PARTS = {
  launch: {title: 'launch', colour: '#bbbbbb'},
  waiting_for_cores: {title: 'waiting for cores', colour: '#555555', striped: true},
  scalar: {title: 'scalar', colour: '#ddcc77'},
  scalar_misses: {title: 'scalar misses', colour: '#c9b44a', striped: true},
  mte2: {title: 'MTE2', colour: '#88ccee'},
  mte1: {title: 'MTE1', colour: '#999933'},
  cube: {title: 'cube', colour: '#cc6677'},
  vector: {title: 'vector', colour: '#117733'},
  fix: {title: 'FIX', colour: '#aa4499'},
  mte3: {title: 'MTE3', colour: '#44aa99'},
  l2: {title: 'L2', colour: '#882255'},
  hbm: {title: 'HBM', colour: '#332288'},
  sdma: {title: 'SDMA', colour: '#66bbe6', striped: true},
  link: {title: 'host link', colour: '#8077bb', striped: true},
  random: {title: 'random engine', colour: '#4d9966', striped: true},
  sync: {title: 'synchronisation', colour: '#666666'},
  imbalance: {title: 'imbalance', colour: '#aaaaaa', striped: true},
  measured: {title: 'measured time', colour: '#cc6677', striped: true},
  between_tasks: {title: 'between tasks', colour: '#e3e3e3'},
};

function inkOn(colour) {
  return d3.lab(colour).l < 56 ? '#fff' : '#111';
}

function inPartOrder(parts) {
  const present = new Set(parts);
  return Object.keys(PARTS).filter(part => present.has(part));
}

function background(part) {
  const {colour, striped} = PARTS[part];
  return striped ? `repeating-linear-gradient(135deg, ${colour} 0 3px, ${STRIPE} 3px 4.5px)` : colour;
}

function partLabel(parent, part) {
  const label = parent.append('span').attr('class', 'part');
  label.append('span').attr('class', 'swatch').style('background', background(part));
  label.append('span').text(PARTS[part].title);
  return label;
}

function partLegend(parent, parts, valueOf) {
  const legend = parent.append('div').attr('class', 'legend');
  for (const part of inPartOrder(parts)) {
    const label = partLabel(legend, part);
    if (valueOf) label.append('span').attr('class', 'value').text(valueOf(part));
  }
  return legend;
}

// `times` holds microseconds by part.
function partsBar(parent, times, {large = false, width = 1} = {}) {
  const total = d3.sum(Object.values(times));
  const bar = parent.append('div').attr('class', large ? 'parts large' : 'parts').style('width', `${100 * width}%`);
  const segments = bar.selectAll('div').data(inPartOrder(Object.keys(times))).join('div')
    .style('width', part => `${100 * times[part] / total}%`)
    .style('background', background)
    .call(withTooltip, part => [PARTS[part].title, `${duration(times[part])}, ${percent(times[part] / total)}`]);
  if (!large) return;
  segments.append('span').classed('backed', part => PARTS[part].striped)
    .style('color', part => PARTS[part].striped ? null : inkOn(PARTS[part].colour))
    .text(part => `${PARTS[part].title} ${percent(times[part] / total)}`);
}

// A table's column of shares, each with a bar in the colour of its part.
function shareColumn(title, shareOf, partOf) {
  const draw = (cell, row) => {
    if (!shareOf(row)) return;
    const meter = cell.append('div').attr('class', 'meter');
    meter.append('span').text(percent(shareOf(row)));
    meter.append('div').append('div')
      .style('width', `${100 * shareOf(row)}%`).style('background', background(partOf(row)));
  };
  return {title, style: 'share', key: row => shareOf(row) || 0, draw};
}

// A dot is too small for stripes, so it gets a dashed rim.
function paintDots(dots, partOf) {
  const style = datum => PARTS[partOf(datum)];
  dots.attr('fill', datum => style(datum).striped ? STRIPE : style(datum).colour)
    .attr('stroke', datum => style(datum).striped ? style(datum).colour : '#fff')
    .attr('stroke-width', datum => style(datum).striped ? 3 : 1)
    .attr('stroke-dasharray', datum => style(datum).striped ? '3 1.5' : null);
}
