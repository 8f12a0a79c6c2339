// Serves dist/ until it is interrupted: `serve.ts [PORT]`.
import { DIST } from './paths.ts';
import { type Host, host } from './server.ts';

const USUAL_PORT = 8080;

function isPortTaken(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
}

async function listen(chosenPort: string | undefined): Promise<Host> {
  const folders = { '/': DIST };
  try {
    return await host(folders, { port: Number(chosenPort ?? USUAL_PORT) });
  } catch (error) {
    if (chosenPort === undefined && isPortTaken(error)) return host(folders);
    console.error(`planlab: cannot serve on port ${chosenPort ?? USUAL_PORT}: ${String(error)}`);
    process.exit(1);
  }
}

const site = await listen(process.argv[2]);
console.log(`planlab is at ${site.origin}/ (Ctrl+C stops it)`);
