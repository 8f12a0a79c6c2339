// A plain static host on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import sirv from 'sirv';

export interface Host {
  origin: string;
  close(): void;
}

interface HostOptions {
  /** Any free one by default. */
  port?: number;
  onRequest?: (url: string) => void;
}

/** Serves each folder under its URL path, which begins and ends with a slash. */
export async function host(
  folders: Record<string, string>,
  { port = 0, onRequest }: HostOptions = {},
): Promise<Host> {
  // `dev` looks at the disk for each request, so a rebuilt site is served at once.
  const mounts = Object.entries(folders).map(([base, folder]) => ({
    base,
    handle: sirv(folder, { dev: true, etag: true }),
  }));
  const server = createServer((request, response) => {
    const url = request.url ?? '/';
    onRequest?.(url);
    const mount = mounts.find(({ base }) => url.startsWith(base));
    if (!mount) {
      response.writeHead(404).end();
      return;
    }
    request.url = url.slice(mount.base.length - 1);
    mount.handle(request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
