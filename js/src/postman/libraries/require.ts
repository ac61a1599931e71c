// `require`, for the modules that Postman offers.
import { modulesEverywhere, modulesNotInBrunosSafeMode } from '../api.json';
import { requireFromBruno } from '../bruno';
import { RequestAuth } from '../http/auth';
import { RequestBody } from '../http/body';
import { Header, PropertyList, QueryParam, Row } from '../http/list';
import { Request } from '../http/request';
import { Response } from '../http/response';
import { Url } from '../http/url';
import { timers } from '../script/timers';
import { dynamicValue, fillValue } from '../variables/placeholders';
import { isObject, own } from '../values';
import { oldAjv } from './ajv';
import { chai } from './chai';
import { lodash4 } from './lodash3';
import { tv4 } from './tv4';

const loaded = new WeakSet<object>();

function replaceSubstitutions(template: unknown, sources: unknown = []): unknown {
  const objects = [sources].flat().map((source) => (source instanceof PropertyList ? source.toObject() : source)).filter(isObject);
  return fillValue(template, (name) => {
    const source = objects.find((object) => Object.hasOwn(object, name));
    return source ? String(source[name]) : dynamicValue(name);
  });
}

/** These modules differ from the ones that Bruno has under the same name, or Bruno lacks them. */
const MODULES: Record<string, () => unknown> = {
  ajv: oldAjv,
  chai: () => ({ ...requireFromBruno<object>('chai'), ...chai() }),
  cheerio() {
    const cheerio = requireFromBruno<{ load(html: string): (selector: unknown) => unknown }>('cheerio');
    return Object.assign((selector: unknown, html = '') => cheerio.load(html)(selector), cheerio);
  },
  'csv-parse/lib/sync': () => requireFromBruno<{ parse: unknown }>('csv-parse/sync').parse,
  fs: () => ({}),
  json: () => JSON,
  lodash: lodash4,
  os: () => ({ EOL: '\n' }),
  'postman-collection': () => ({
    Header, QueryParam, FormParam: Row, Request, RequestAuth, RequestBody, Response, Url,
    Property: { replaceSubstitutions, replaceSubstitutionsIn: replaceSubstitutions },
  }),
  timers: () => timers,
  tv4,
  uuid() {
    // Bruno's own uuid needs the global `crypto`, which a script may have replaced.
    const v4 = () => dynamicValue('$guid');
    return Object.assign(() => v4(), { v4 });
  },
};

/** Postman has no other modules, so a script that requires one must fail here too. */
export function requireModule(name: string): unknown {
  const isInPostman = Object.hasOwn(MODULES, name) || modulesEverywhere.includes(name) || modulesNotInBrunosSafeMode.includes(name);
  if (!isInPostman && !name.startsWith('./')) throw new Error(`Cannot find module '${name}'`);
  return load(name);
}

function load(name: string): unknown {
  const exports = own(MODULES, name)?.() ?? requireFromBruno(name);
  if (isObject(exports) || typeof exports === 'function') loaded.add(exports);
  return exports;
}

/** `pm.require` also takes a name such as `npm:lodash@4.17.21`. Its version is passed over. */
export function requirePackage(name: string): unknown {
  const [, published] = /^(?:npm|jsr):(@?[^@]+)/.exec(name) ?? [];
  return published ? load(published) : requireModule(name);
}

export const isLibrary = (value: object): boolean => loaded.has(value);

export function xml2Json(xml: string): unknown {
  let parsed: unknown;
  const { parseString } = requireFromBruno<{ parseString(xml: string, options: object, done: (error: unknown, value: unknown) => void): void }>('xml2js');
  parseString(xml, { explicitArray: false, trim: true }, (_, value) => (parsed = value));
  return parsed;
}
