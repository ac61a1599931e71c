// Draws times as bars, in one SVG. Each group has its own scale, on which its slowest bar fills the width.
const [WIDTH, LABELS, ROW] = [760, 210, 24];

export const duration = (ms) => (ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${Number(ms.toPrecision(3))} ms`);

/** `groups` maps a title to `{engine: {wall}}`, in milliseconds. */
export function chart(groups) {
  let y = 6;
  const shapes = Object.entries(groups).flatMap(([title, times]) => {
    const slowest = Math.max(...Object.values(times).map(({ wall }) => wall));
    const heading = `<text x="12" y="${(y += ROW + 6)}" font-weight="bold">${title}</text>`;
    const bars = Object.entries(times).map(([engine, { wall: ms }]) => {
      const colour = engine.startsWith('bruno-headless') ? '#1a7f4b' : '#9aa4b0';
      const length = Math.max(1.5, (ms / slowest) * (WIDTH - LABELS - 90)).toFixed(1);
      const bar = `<rect x="${LABELS}" y="${(y += ROW) - 14}" width="${length}" height="18" fill="${colour}"/>`;
      return `<text x="12" y="${y}">${engine}</text>${bar}<text x="${LABELS + Number(length) + 8}" y="${y}">${duration(ms)}</text>`;
    });
    return [heading, ...bars];
  });
  const open = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y + 18}" font-family="sans-serif" font-size="13" fill="#1c2128">`;
  return [open, '<rect width="100%" height="100%" fill="#fff"/>', ...shapes, '</svg>\n'].join('\n');
}
