// Collects the licences of the crates and npm packages that go into the site.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from './paths.ts';

interface Component {
  name: string;
  version: string;
  license: string | null;
  folder: string;
}

type Manifest = Omit<Component, 'folder'>;

const TARGET = 'wasm32-unknown-unknown';
const LICENCE_FILE = /^(licen[cs]e|copying|notice|unlicense)/i;

function cargo(command: string): string {
  return execFileSync('cargo', command.split(' '), { cwd: ROOT, encoding: 'utf8', maxBuffer: 1 << 28 });
}

function crates(): Component[] {
  const tree = cargo(
    `tree -q -p planlab-ui -p planlab-worker -p planlab-formats-module --target ${TARGET} -e normal,no-proc-macro --prefix none`,
  );
  const linked = new Set(tree.split('\n').map((line) => line.split(' ', 2).join(' ')));
  const { packages } = JSON.parse(cargo(`metadata -q --format-version 1 --filter-platform ${TARGET}`)) as {
    packages: (Manifest & { source: string | null; manifest_path: string })[];
  };
  return packages
    .filter(({ name, version, source }) => source !== null && linked.has(`${name} v${version}`))
    .map((crate) => ({ ...crate, folder: path.dirname(crate.manifest_path) }));
}

function npmPackages(sources: string[]): Component[] {
  const folders = sources.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(folders)].sort().map((relative) => {
    const folder = path.join(ROOT, relative);
    const manifest = JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8')) as Manifest;
    return { ...manifest, folder };
  });
}

function licenceTexts({ folder }: Component): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => readFileSync(path.join(folder, entry.name), 'utf8').trim());
}

/** Lists the components, then gives each distinct text once. `sources` are the bundler's input files. */
export function thirdPartyNotices(sources: string[]): string {
  const components = [...crates(), ...npmPackages(sources)];
  const usersOfText = new Map<string, string[]>();
  for (const component of components) {
    for (const text of licenceTexts(component)) {
      usersOfText.set(text, [...(usersOfText.get(text) ?? []), component.name]);
    }
  }
  const list = components.map(
    ({ name, version, license }) => `${name} ${version}: ${license ?? 'see below'}`,
  );
  const texts = [...usersOfText].map(([text, users]) => `${users.join(', ')}:\n\n${text}`);
  const sections = [`planlab is built with this software.\n\n${list.join('\n')}`, ...texts];
  return `${sections.join(`\n\n${'='.repeat(80)}\n\n`)}\n`;
}
