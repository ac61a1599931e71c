// `pm.cookies` and its jar.
import { bru } from '../bruno';
import { execution } from '../script/execution';
import { type Callback, asText, isObject, splitOnce } from '../values';
import { PropertyList, Row } from './list';

export class Cookie extends Row {
  static override separator = '; ';

  override update(given: unknown): void {
    super.update(given);
    this.name = this.key;
    if (this.expires) this.expires = new Date(this.expires as string);
  }

  override valueOf(): string {
    try {
      return decodeURIComponent(asText(this.value));
    } catch {
      return asText(this.value);
    }
  }
}

/** Maps the attributes of a `Set-Cookie` header to the fields of a cookie. */
const ATTRIBUTES = new Map(['domain', 'path', 'expires', 'secure', 'httpOnly', 'sameSite', 'maxAge'].map((field) => [field.toLowerCase(), field]));

function parseCookie(text: string): Record<string, unknown> {
  const [[key, value = ''] = [''], ...attributes] = text.split(';').map((pair) => splitOnce(pair.trim(), '='));
  const cookie: Record<string, unknown> = { key, value };
  for (const [name, setting = true] of attributes) {
    const field = ATTRIBUTES.get(name.toLowerCase().replace('-', ''));
    if (field) cookie[field] = field === 'maxAge' ? Number(setting) : setting;
  }
  return cookie;
}

export const cookiesFor = async (url: unknown) => new PropertyList(Cookie, await bru.cookies.jar().getCookies(String(url)));

/** Stores a cookie that is given as an object, or as the text of a `Set-Cookie` header. */
export async function storeCookie(url: unknown, given: unknown): Promise<Cookie> {
  const cookie = isObject(given) ? { ...given, key: given.name ?? given.key } : parseCookie(String(given));
  // With no domain given, Bruno would name the URL's host as the domain, which its jar refuses for an IP address.
  await bru.cookies.jar().setCookie(String(url), { domain: null, ...cookie });
  return new Cookie(cookie);
}

/** Makes a method that reports to a final callback, and that keeps the script open until then. */
function withCallback(act: (...given: unknown[]) => Promise<unknown>) {
  return (...given: unknown[]): void => {
    if (execution.isMuted) return;
    const callback = typeof given.at(-1) === 'function' ? (given.pop() as Callback) : undefined;
    const report = (...outcome: unknown[]) => execution.call(() => callback?.(...outcome));
    void act(...given).then((result) => report(null, result), report).finally(execution.hold());
  };
}

const jar = {
  get: withCallback(async (url, name) => (await cookiesFor(url)).get(name) ?? null),
  getAll: withCallback(cookiesFor),
  set: withCallback((url, name, value) => storeCookie(url, value ? { name, value: String(value) } : name)),
  unset: withCallback((url, name) => bru.cookies.jar().deleteCookie(String(url), name)),
  clear: withCallback((url) => bru.cookies.jar().deleteCookies(String(url))),
};

export const currentCookies = () => Object.defineProperty(new PropertyList(Cookie, bru.cookies.all()), 'jar', { value: () => jar });
