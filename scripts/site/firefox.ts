// Finds Firefox, and starts it so that it reaches nothing but loopback.
import { type Browser, launch } from 'puppeteer-core';
import { findProgram } from './programs.ts';

/** Puppeteer drives it, since Playwright sends BiDi commands that Firefox ESR does not have. */
export function launchFirefox(): Promise<Browser> {
  const executablePath = process.env.FIREFOX || findProgram(['firefox-esr', 'firefox']);
  if (!executablePath)
    throw new Error('Firefox is not on PATH. Set FIREFOX to its path, or run scripts/test.');
  return launch({
    browser: 'firefox',
    defaultViewport: { width: 1366, height: 768 },
    executablePath,
    extraPrefsFirefox: {
      // No name resolves, directly, over HTTPS or through a proxy.
      'network.dns.disabled': true,
      'network.trr.mode': 5,
      'network.proxy.type': 0,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
      'dom.push.connection.enabled': false,
    },
  });
}
