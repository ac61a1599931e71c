// chai as scripts get it: its own assertions and messages, joined by links that cost less than its own.
import chai from 'chai/lib/chai.js';
import defineAssertions from 'chai/lib/chai/core/assertions.js';
import { cheapLinks } from './links';

/** chai shows these values as they are written, without escapes and without cutting them. */
const PLAIN_TEXT = /^[\w .,:/@+-]{0,30}$/;

const { inspect } = chai.util;

/** Several assertions describe their argument before they know that they fail, and chai's own formatter is slow. */
function quickInspect(value: unknown, ...options: unknown[]): string {
  const isPlain = typeof value === 'string' && options.length === 0 && chai.config.truncateThreshold >= 40;
  return isPlain && PLAIN_TEXT.test(value) ? `'${value}'` : inspect(value, ...options);
}

Object.assign(chai.util, cheapLinks(chai), { inspect: quickInspect });
// chai defined its assertions while it loaded, with its own links.
defineAssertions(chai, chai.util);

export default chai;
