// Postman's URL, whose parts may still hold placeholders.
import { asText, isObject, splitOnce } from '../values';
import { PropertyList, QueryParam, Row } from './list';

interface Parts {
  protocol?: string;
  auth?: { user?: string; password?: string };
  host?: string | string[];
  port?: string;
  path?: string | string[];
  query?: unknown;
  hash?: string;
  variable?: unknown;
}

class PathVariable extends Row {
  static override allowsRepeats = false;
}

/** A path variable is a segment such as `:id`, and may be followed by an extension. */
const PATH_VARIABLE = /^:([^.]+)/;

export class Url {
  protocol?: string;
  auth?: Parts['auth'];
  host?: string[];
  port?: string;
  path?: string[];
  hash?: string;
  query!: PropertyList<QueryParam>;
  variables!: PropertyList;

  constructor(given?: unknown) {
    this.update(given);
  }

  static parse(text: string): Parts {
    // A placeholder may hold the characters that divide a URL, so each one is hidden while the URL is split.
    const placeholders: string[] = [];
    const hidden = text.trimStart().replace(/\{\{[^{}]*\}\}/g, (found) => `\uE000${placeholders.push(found) - 1}\uE001`);
    const shown = (part: string) => part.replace(/\uE000(\d+)\uE001/g, (_, index) => placeholders[Number(index)] ?? '');

    const [beforeHash, hash] = splitOnce(hidden, '#');
    const [route, query] = splitOnce(beforeHash, '?');
    const [, protocol, login, host = '', port, path] = /^(?:([^/]*):\/\/)?(?:([^/]*)@)?(\[[^/]*\]|[^/:]*)(?::([^/]*))?(?:\/(.*))?$/s.exec(route) ?? [];
    const [user, password] = login === undefined ? [] : splitOnce(shown(login), ':');
    const segments = path?.split('/').map(shown);
    const variables = new Set(segments?.flatMap((segment) => PATH_VARIABLE.exec(segment)?.[1] ?? []));
    return {
      protocol: protocol && shown(protocol),
      auth: user === undefined ? undefined : { user, password },
      host: host ? host.split('.').map(shown) : undefined,
      port: port && shown(port),
      path: segments,
      query: query?.split('&').map((pair) => new QueryParam(shown(pair))),
      hash: hash && shown(hash),
      variable: [...variables].map((key) => ({ key })),
    };
  }

  update(given: unknown): void {
    const { protocol, auth, host, port, path, hash, query, variable } = isObject(given) ? (given as Parts) : Url.parse(asText(given));
    Object.assign(this, { protocol, auth, port, hash });
    this.host = typeof host === 'string' ? host.split(/\.(?![^{]*\}\})/) : host;
    this.path = typeof path === 'string' ? path.replace(/^\//, '').split('/') : path;
    this.query = new PropertyList(QueryParam, query);
    this.variables = new PropertyList(PathVariable, given instanceof Url ? given.variables : variable);
  }

  getHost(): string {
    return [this.host ?? []].flat().join('.');
  }

  getRemote(forcePort?: boolean): string {
    const port = this.port ?? (forcePort ? (this.protocol === 'https' ? 443 : 80) : undefined);
    return port ? `${this.getHost()}:${port}` : this.getHost();
  }

  getPath(unresolved?: boolean): string {
    const fill = (whole: string, name: string) => {
      const value = this.variables.get(name);
      return value && typeof value === 'string' && !unresolved ? value : whole;
    };
    return `/${[this.path ?? []].flat().map((segment) => asText(segment).replace(PATH_VARIABLE, fill)).join('/')}`;
  }

  getQueryString(): string {
    // A script may have replaced the list with an array.
    return new PropertyList(QueryParam, this.query).toString();
  }

  getPathWithQuery(): string {
    return [this.getPath(), this.getQueryString()].filter(Boolean).join('?');
  }

  getOAuth1BaseUrl(): string {
    const protocol = (this.protocol || 'http').toLowerCase();
    const isUsualPort = String(this.port) === (protocol === 'https' ? '443' : '80');
    return `${protocol}://${(isUsualPort ? this.getHost() : this.getRemote()).toLowerCase()}${this.getPath()}`;
  }

  addQueryParams(params: unknown): void {
    this.query.populate(params);
  }

  removeQueryParams(params: unknown): void {
    const keys = [params].flat().map((param) => (isObject(param) ? param.key : param));
    this.query.remove((param: Row) => keys.includes(param.key));
  }

  toString(forceProtocol?: boolean): string {
    const protocol = this.protocol || (forceProtocol ? 'http' : '');
    const login = [this.auth?.user, this.auth?.password].filter((part) => part !== undefined).join(':');
    return [
      protocol && `${protocol.replace('://', '')}://`,
      login && `${login}@`,
      this.getRemote(),
      this.path ? this.getPath() : '',
      new PropertyList(QueryParam, this.query).enabled().length > 0 ? `?${this.getQueryString()}` : '',
      this.hash === undefined ? '' : `#${this.hash}`,
    ].join('');
  }

  toJSON(): object {
    const { protocol, auth, port, path, hash, host } = this;
    return { protocol, auth, port, path, hash, host, query: this.query.toJSON(), variable: this.variables.toJSON() };
  }
}
