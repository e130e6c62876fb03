// As published, these take over 30 MB, in hundreds of modules. What is used of them is bundled once, for every other bundle to load on demand.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../routine-sources.js';
import { bundle } from './common.js';

const USED = {
  xlsx: ['@e965/xlsx', '{ read, SSF }'],
  zip: ['@zip.js/zip.js/lib/zip-core-native.js', '{ Uint8ArrayReader, Uint8ArrayWriter, ZipReader }'],
  parquet: ['hyparquet', '{ parquetMetadata, parquetRead, parquetSchema }'],
  thrift: ['hyparquet/src/thrift.js', '{ deserializeTCompactProtocol }'],
  codecs: ['hyparquet-compressors', '{ compressors, decompressZstd }'],
  arrow: ['@uwdata/flechette', '{ CompressionType, setCompressionCodec, tableFromIPC }'],
  lz4: ['lz4js', '{ decompress }'],
  plot: ['@observablehq/plot', '*'],
  // Its build for Node reads files that lie beside it.
  pdf: ['pdfkit', undefined, 'browser'],
  svgToPdf: ['svg-to-pdfkit'],
  http: ['undici', '{ Agent, ProxyAgent, RetryAgent, request }'],
  dom: ['linkedom/worker', '{ parseHTML }'],
};

/** Their names among package.json's `imports`. */
export const LIBRARIES = Object.keys(USED).map((name) => `#${name}`);
export const LIBRARY_ALIASES = Object.fromEntries(Object.entries(USED).map(([name, [path]]) => [path, `#${name}`]));

export function bundleLibraries() {
  const folder = join(root, 'dist/chunks');
  mkdirSync(folder, { recursive: true });
  const builds = Object.entries(USED).map(async ([name, [path, names, platform = 'node']]) => {
    const text = await bundle({
      stdin: {
        contents: names ? `export ${names} from '${path}';` : `import only from '${path}'; module.exports = only;`,
        resolveDir: root,
      },
      write: false,
      format: 'cjs',
      platform,
      minify: true,
      mainFields: [...(platform === 'node' ? [] : ['browser']), 'module', 'main'],
      define: { 'import.meta.url': platform === 'node' ? '__filename' : '"file:///"' },
    });
    // zip.js can load codecs by their address. None is ever named, but webpack would warn of the call.
    writeFileSync(join(folder, `${name}.cjs`), text.replaceAll('await import(', '$&/* webpackIgnore: true */'));
  });
  const font = {
    entryPoints: ['dejavu-fonts-ttf/ttf/DejaVuSans.ttf'],
    outdir: 'dist/chunks',
    loader: { '.ttf': 'copy' },
  };
  return Promise.all([...builds, bundle(font)]);
}
