// The body of a Postman request.
import { rawTypes } from '../api.json';
import { asText, isObject, own } from '../values';
import { PropertyList, QueryParam, Row } from './list';

export const FORM = 'application/x-www-form-urlencoded';
export const MULTIPART = 'multipart/form-data';

/** Maps the language of a raw body to the content type that Postman sends for it. */
export const RAW_TYPES: Record<string, string> = rawTypes;

const STRING_OR_COMMENT = /("[^"\\]*(?:\\.[^"\\]*)*")|\/\/[^\r\n]*|\/\*[^]*?(?:\*\/|$)/g;

/** Bruno adds one of these content types in lower case before the scripts run. Postman adds it afterwards. */
export const isImpliedType = (key: string, value: unknown): boolean =>
  key === 'content-type' && [FORM, MULTIPART, ...Object.values(RAW_TYPES)].includes(String(value));

export class RequestBody {
  mode?: string;
  raw?: unknown;
  urlencoded?: PropertyList;
  formdata?: PropertyList;
  graphql?: { query?: unknown; variables?: unknown; operationName?: unknown };
  file?: { src?: unknown };
  options?: { raw?: { language?: string } };
  disabled?: boolean;

  constructor(given?: unknown) {
    this.update(given);
  }

  update(given: unknown): void {
    if (typeof given === 'string') return this.update({ mode: 'raw', raw: given });
    if (!isObject(given) || !given.mode) return;
    const { raw, urlencoded, formdata, graphql, file, options, disabled } = given;
    const mode = String(given.mode).toLowerCase();
    Object.assign(this, { mode, raw: mode === 'raw' ? raw || '' : raw, graphql, file, options, disabled });
    this.urlencoded = mode === 'urlencoded' ? new PropertyList(QueryParam, urlencoded) : undefined;
    this.formdata = mode === 'formdata' ? new PropertyList(Row, formdata) : undefined;
  }

  /** Returns the enabled fields of a form, or nothing for another kind of body. */
  fields(): Row[] | undefined {
    return (this.mode === 'urlencoded' || this.mode === 'formdata') ? new PropertyList(Row, this[this.mode]).enabled() : undefined;
  }

  isEmpty(): boolean {
    return this.mode === 'graphql' || this.mode === 'file' ? !this[this.mode] : !(this.fields()?.length ?? this.raw);
  }

  /** Returns a raw body as Postman sends it: a value that is not text as JSON, and JSON without its comments. */
  rawText(contentType = ''): string {
    if (typeof this.raw !== 'string') return JSON.stringify(this.raw) ?? '';
    const language = this.options?.raw?.language;
    const isJson = language ? language === 'json' : /^application\/(\S+\+)?json/.test(contentType);
    return isJson && /\/[/*]/.test(this.raw) ? this.raw.replace(STRING_OR_COMMENT, '$1') : this.raw;
  }

  /** Returns false for a content type that Postman replaces, because the body is a form of another kind. */
  fitsType(contentType: string): boolean {
    return this.disabled || !this.fields()?.length || contentType.startsWith(this.impliedType());
  }

  /** Returns the content type that Postman sends if the request has no such header. */
  impliedType(): string {
    if (this.mode === 'urlencoded') return FORM;
    if (this.mode === 'formdata') return MULTIPART;
    return own(RAW_TYPES, this.mode === 'graphql' ? 'json' : asText(this.options?.raw?.language)) ?? 'text/plain';
  }

  toString(): string {
    return asText(this.mode === 'urlencoded' ? this.urlencoded : this.mode === 'raw' ? this.raw : '');
  }

  toJSON(): object {
    return JSON.parse(JSON.stringify({ ...this }));
  }
}
