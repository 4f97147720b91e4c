// What all charts share: following the window's width, and axes with titles.
/* exported onLayout, plotArea, drawAxes, logTicks */

const layouts = [];

// Calls draw(width) when the page is complete, and again whenever the element's width changes.
function onLayout(element, draw) {
  let drawnFor = '';
  const layout = () => {
    const width = element.node().clientWidth;
    const state = `${width} ${document.body.className}`;
    if (width === 0 || state === drawnFor) return;
    drawnFor = state;
    draw(width);
  };
  layouts.push(layout);
  Promise.resolve().then(layout);
}

function layOut(printing) {
  document.body.classList.toggle('printing', printing);
  layouts.forEach(layout => layout());
}

window.addEventListener('resize', () => layOut(document.body.classList.contains('printing')));
window.addEventListener('beforeprint', () => layOut(true));
window.addEventListener('afterprint', () => layOut(false));

// Replaces the chart in `parent` by an empty one. The result's `group` has its origin inside the margins.
function plotArea(parent, width, height, description, margins = {}) {
  const {left = 64, right = 16, top = 14, bottom = 42} = margins;
  parent.selectAll('svg').remove();
  const svg = parent.append('svg').attr('viewBox', [0, 0, width, height])
    .attr('role', 'img').attr('aria-label', description);
  const group = svg.append('g').attr('transform', `translate(${left},${top})`);
  return {group, left, width: Math.max(width - left - right, 20), height: height - top - bottom};
}

// Takes two d3 axes. Without `grid` they draw no lines across the plot.
function drawAxes(area, xAxis, xTitle, yAxis, yTitle, {grid = true, yTitleAt = -50} = {}) {
  const {group, width, height} = area;
  group.append('g').attr('class', 'axis y')
    .call(yAxis.tickSize(grid ? -width : 0).tickPadding(6)).select('.domain').remove();
  group.append('g').attr('class', 'axis x').attr('transform', `translate(0,${height})`)
    .call(xAxis.tickSizeInner(grid ? -height : 0).tickSizeOuter(0).tickPadding(7));
  group.append('text').attr('x', width / 2).attr('y', height + 36).attr('text-anchor', 'middle').text(xTitle);
  group.append('text').attr('transform', `translate(${yTitleAt},${height / 2}) rotate(-90)`)
    .attr('text-anchor', 'middle').text(yTitle);
}

// Powers of ten, with 2 and 5 between them if the scale is short.
function logTicks(scale, most) {
  const [low, high] = scale.domain();
  const decades = d3.range(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)) + 1);
  const within = steps => d3.cross(decades, steps, (decade, step) => Number(`${step}e${decade}`))
    .filter(tick => tick >= low && tick <= high);
  if (within([1, 2, 5]).length <= most) return within([1, 2, 5]);
  const powers = within([1]);
  return powers.filter((tick, i) => i % Math.ceil(powers.length / most) === 0);
}
