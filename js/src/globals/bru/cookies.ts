// `bru.cookies`: the cookies for this request's URL, and the whole jar.
import { request } from '../../draft';
import { ask, tell } from '../../host';
import { keyedListOf } from '../../lists';
import type { Cookie } from '../../protocol';
import { isObject } from '../../values';

const read = (url: unknown) => ask('cookies', String(url));
const remove = (url: unknown, name?: string) => ask('removeCookies', { url: String(url), name });

function write(url: unknown, given: unknown): void {
  if (!isObject(given) || !(given.key ?? given.name)) throw new Error('a cookie needs a key');
  const { key = given.name, value = '', domain, path, secure, httpOnly, expires, maxAge, sameSite } = given;
  const expiry = new Date((expires ?? NaN) as string);
  const cookie: Cookie = {
    key: String(key),
    value: String(value),
    domain: domain ? String(domain) : undefined,
    path: path ? String(path) : undefined,
    secure: Boolean(secure),
    httpOnly: Boolean(httpOnly),
    expires: expiry.toJSON(),
    maxAge: Number.isSafeInteger(Number(maxAge ?? NaN)) ? Number(maxAge) : undefined,
    sameSite: sameSite ? String(sameSite) : undefined,
  };
  ask('setCookie', { url: String(url), cookie });
}

/** Acts at once, since scripts often do not wait, and reports to a promise or to a last callback. */
function asynchronous(act: (...given: unknown[]) => unknown) {
  return async (...given: unknown[]): Promise<unknown> => {
    const callback = given.at(-1);
    if (typeof callback !== 'function') return act(...given);
    let result;
    try {
      result = act(...given.slice(0, -1));
    } catch (error) {
      return callback(error);
    }
    return callback(null, result);
  };
}

const jar = {
  getCookie: asynchronous((url, name) => read(url).find(({ key }) => key === name) ?? null),
  getCookies: asynchronous(read),
  hasCookie: asynchronous((url, name) => read(url).some(({ key }) => key === name)),
  setCookie: asynchronous((url, key, value) => write(url, isObject(key) ? key : { key, value })),
  setCookies: asynchronous((url, list) => (list as unknown[]).forEach((cookie) => write(url, cookie))),
  deleteCookie: asynchronous((url, name) => remove(url, String(name))),
  deleteCookies: asynchronous((url) => remove(url)),
  clear: asynchronous(() => tell('clearCookies', null)),
};

function here(): Cookie[] {
  try {
    return read(request().url);
  } catch {
    // Until its variables are set, the request may have no URL, and so no cookies.
    return [];
  }
}

const upsert = asynchronous((cookie) => write(request().url, cookie));
const removeHere = asynchronous((name) => remove(request().url, String(name)));

export const cookies = {
  ...keyedListOf(here, Object.is),
  idx: (index: number) => here()[index],
  toString: () => here().map(({ key, value }) => `${key}=${value}`).join('; '),
  add: upsert,
  upsert,
  remove: removeHere,
  delete: removeHere,
  clear: asynchronous(() => remove(request().url)),
  jar: () => jar,
};
