// An imported curl command sends what the real curl sends.
import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';

import { PATIENT, connect, overHttp, startApi, startDaemon, temporaryFolder } from './support.js';

const FILES = { 'form.txt': 'a=1\r\n&b=2\n', 'note.txt': 'hello', 'pet.json': '{\n  "a": 1\n}\n', 'headers.txt': 'X-A: 1\r\n\r\nX-B: 2\n' };
const MARKERS = { yml: ['opencollection.yml', 'opencollection: 1.0.0\ninfo:\n  name: c\n'], bru: ['bruno.json', '{"version":"1","name":"c","type":"collection"}'] };

const COMMANDS = [
  'URL/a',
  '-I URL/a',
  '-X POST URL/a',
  "-d '' URL/a",
  '-X GET -d a=1 URL/a',
  '-d a=1 -d b=x+y URL/a',
  "-d a=1 -d 'b=x y' -d c=%7e -d flag URL/a",
  `-d '{"a": 1}' URL/a`,
  "--data-urlencode 'q=a b+c*~' --data-urlencode '=x&y' --data-urlencode n@form.txt URL/a",
  '-d @form.txt URL/a',
  '-d @note.txt URL/a',
  '-d c=3 -d @form.txt URL/a',
  '--data-binary @form.txt URL/a',
  '--data-raw @form.txt URL/a',
  "-H 'Content-Type: application/json' -d @pet.json URL/a",
  '--json @pet.json URL/a',
  `--json '{"a":' --json '1}' URL/a`,
  `--json '{"url":"http://a/b", /* c */ "n":1.10}' URL/a`,
  "-H 'Content-Type: application/xml' -d '<a> b </a>' URL/a",
  "-H 'Content-Type:' -d abc URL/a",
  "-H 'Content-Type:' --data-binary @note.txt URL/a",
  "-H 'Accept:' -H 'X-Empty;' -H 'X-None:' -H @headers.txt URL/a",
  "-A agent -e 'http://127.0.0.1/from;auto' -r 0-9 -b 'a=1; b=2' URL/a",
  "-b a=1 -H 'Cookie: b=2' URL/a",
  '-u ann:p:w URL/a',
  "-u ann:pw -H 'Authorization: Token t' URL/a",
  '--oauth2-bearer abc URL/a',
  "-G -d a=1 --data-urlencode 'q=a b' 'URL/a?z=0#top'",
  '-G -d @form.txt URL/a',
  "--url-query 'a=b c' --url-query +d=%2F URL/a",
  "-g 'URL/a?b[]=1&c=%20&&d'",
  '-T note.txt URL/folder/',
  '-T note.txt URL',
  "-T note.txt -H 'Content-Type: text/plain' URL/name",
  '-T note.txt URL/a -T pet.json URL/b',
  "-F a=1 -F 'b= x ;ignored' -F 'c=\"x;\\\"y\"' --form-string 'd=@x;type=y' URL/a",
  "-F f=@note.txt -F g=@pet.json -F 'h=@pet.json;type=text/plain; charset=utf-8' URL/a",
  "-F 'a=<note.txt' -F 'b={};type=application/json' URL/a",
  "-u ann:pw -H 'Authorization:' URL/a",
  String.raw`-H 'Content-Type: multipart/form-data; boundary=BB' --data-binary $'--BB\r\nContent-Disposition: form-data; name="f"; filename="a.txt"\r\n\r\nhello\r\n--BB--\r\n' URL/a`,
  String.raw`-H 'Content-Type: multipart/form-data; boundary=BB' --data-binary $'--BB\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n2\r\n--BB--\r\n' URL/a`,
  '-d a=1 URL/a --next -H X-A:1 URL/b',
];

/** Leaves out a multipart boundary, the case of percent escapes, and the headers that describe the client. */
function essence({ method, url, headers, body }) {
  const { connection: _, expect: _expect, 'accept-encoding': _encoding, 'content-length': _length, ...kept } = headers;
  if (/^(curl|bruno-runtime)\//.test(kept['user-agent'])) delete kept['user-agent'];
  const boundary = /boundary=(.+)/.exec(kept['content-type'])?.[1];
  const text = JSON.stringify({ method, url: url.replace(/%../g, (escape) => escape.toUpperCase()), headers: kept, body });
  return JSON.parse(boundary ? text.replaceAll(boundary, 'BOUNDARY') : text);
}

for (const [format, [marker, markerText]] of Object.entries(MARKERS)) {
  test(`curl commands imported into a ${format} collection send what curl sends`, PATIENT, async (t) => {
    const workspace = temporaryFolder();
    const cwd = join(workspace, 'c');
    mkdirSync(cwd);
    for (const [name, text] of Object.entries({ ...FILES, [marker]: markerText })) writeFileSync(join(cwd, name), text);
    const api = await startApi(t);
    const { call } = await connect(t, overHttp((await startDaemon(t, workspace)).url));

    for (const words of COMMANDS) {
      await t.test(words, async () => {
        const source = `curl -q -s ${words.replaceAll('URL', api.url)}`;
        await promisify(exec)(source, { cwd, shell: 'bash', env: { PATH: process.env.PATH } });
        const sentByCurl = api.hits.splice(0).map(essence);

        const { item_pathnames, warnings } = await call('bruno_import', { source, collection_path: 'c' });
        // A `.bru` file cannot hold a CR.
        if (format === 'bru' && words.includes('\\r')) return assert.match(String(warnings), /other line endings/);
        for (const item_pathname of item_pathnames) await call('bruno_run_request', { collection_path: 'c', item_pathname });
        assert.deepEqual(api.hits.splice(0).map(essence), sentByCurl);
      });
    }
  });
}
