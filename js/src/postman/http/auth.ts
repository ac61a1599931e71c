// The kinds of auth that a script can give to a request.
import { asText, isObject } from '../values';
import { PropertyList, Row } from './list';
import type { Url } from './url';

export class RequestAuth {
  type: string;
  [type: string]: unknown;

  constructor(given: unknown) {
    const definition = isObject(given) ? given : {};
    this.type = asText(definition.type);
    this.use(this.type, definition[this.type]);
  }

  use(type: string, parameters?: unknown): void {
    this.type = type;
    this[type] = new PropertyList(Row, parameters ?? this[type]);
  }

  parameters(): PropertyList {
    return this[this.type] as PropertyList;
  }

  update(parameters: unknown): void {
    this.parameters().assimilate(parameters);
  }
}

/** Puts the credentials into the headers or the URL. `fill` is applied to those that are encoded. */
export function applyAuth(auth: RequestAuth, headers: PropertyList, url: Url, fill: (text: string) => string): void {
  const field = (name: string) => asText(auth.parameters().get(name));
  const setHeader = (key: string, value: string) => {
    headers.remove(key);
    headers.add({ key, value });
  };
  // The auth of a saved request may have no fields here. Its header, if it has been sent, is among the others.
  if (auth.parameters().count() === 0) return;
  switch (auth.type) {
    case '':
    case 'noauth':
      return;
    case 'basic':
      return setHeader('Authorization', `Basic ${Buffer.from(fill(`${field('username')}:${field('password')}`)).toString('base64')}`);
    case 'bearer':
      return field('token') ? setHeader('Authorization', `Bearer ${field('token')}`) : undefined;
    case 'oauth2':
      if (!field('accessToken')) return;
      if (field('addTokenTo') === 'queryParams') return url.query.add({ key: 'access_token', value: field('accessToken') });
      return setHeader('Authorization', `${asText(auth.parameters().get('headerPrefix') ?? 'Bearer').trim()} ${field('accessToken')}`.trim());
    case 'apikey':
      if (field('in') === 'query') return url.query.add({ key: field('key'), value: field('value') });
      return setHeader(field('key'), field('value'));
    default:
      throw new Error(`a script cannot give a request ${auth.type} auth`);
  }
}
