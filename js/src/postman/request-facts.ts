// What Postman knows about a request and Bruno does not. The import saves what the collection's scripts may ask for.
import { bru } from './bruno';
import { RESERVED_PREFIX } from './variables/names';
import { once } from './values';

/** Each disabled row has its index among all the rows. */
export type DisabledRows = [index: number, row: object][];

interface RequestFacts {
  /** The names from the collection down to the request. */
  location?: string[];
  id?: string;
  /** The name in Postman, if the import has changed it. */
  name?: string;
  description?: string;
  /** The path of a body of the mode `file`. */
  file?: string;
  query?: DisabledRows;
  form?: DisabledRows;
}

export const requestFacts = once((): RequestFacts => JSON.parse(String(bru.getRequestVar(`${RESERVED_PREFIX}request`) || '{}')));
