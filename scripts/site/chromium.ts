// Finds Chromium, and starts it so that it reaches nothing but loopback.
import type { LaunchOptions } from '@playwright/test';
import { findProgram } from './programs.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

function findChromium(): string {
  const found = process.env.CHROMIUM || findProgram(NAMES);
  if (!found) throw new Error('Chromium is not on PATH. Set CHROMIUM to its path, or run scripts/test.');
  return found;
}

export function launchOptions(): LaunchOptions {
  return {
    executablePath: findChromium(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  };
}
