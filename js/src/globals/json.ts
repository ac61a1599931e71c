// `JSON.parse`, with a warning for its commonest misuse.
import { tell } from '../host';
import { job } from '../job';
import { isPlain } from '../values';

export function watchJsonParse(): void {
  const original = JSON.parse;
  JSON.parse = function parse(text, reviver) {
    try {
      return original(text, reviver);
    } catch (error) {
      if (job.response && isPlain(text)) {
        tell('warn', 'JSON.parse failed on a value that was already parsed: res.getBody() is an object, so use it as it is');
      }
      throw error;
    }
  };
}
