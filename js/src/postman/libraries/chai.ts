// `pm.expect`, which is Bruno's own chai.
import { requireFromBruno } from '../bruno';
import { once } from '../values';

export const chai = once(() => {
  const { expect, Assertion: given } = requireFromBruno<Partial<Chai.ChaiStatic> & Pick<Chai.ChaiStatic, 'expect'>>('chai');
  // Bruno's safe mode exports no class, but an assertion leads to it.
  const Assertion = given ?? (Object.getPrototypeOf(expect(null)).constructor as Chai.AssertionStatic);
  return { Assertion, expect: Object.assign((value: unknown, message?: string) => new Assertion(value, message), { fail: expect.fail }) };
});
