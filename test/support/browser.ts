import { chromium } from 'playwright-core';
import { programOnPath } from './programs.js';

export function launchChromium() {
  return chromium.launch({
    executablePath: programOnPath(['chromium', 'chromium-browser'], 'chromium'),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}
