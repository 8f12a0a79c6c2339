// Playwright's global set-up. The site is served from a sub-path, so that an absolute URL in it fails.
import { existsSync } from 'node:fs';
import { DIST } from './paths.ts';
import { host } from './server.ts';

const BASE = '/courses/databases/planlab/';

export default async function serveSite(): Promise<() => void> {
  if (!existsSync(DIST)) throw new Error('There is no dist/ to test. Run scripts/build-site first.');
  const site = await host({ [BASE]: DIST });
  process.env.PLANLAB_TEST_URL = site.origin + BASE;
  return () => site.close();
}
