// What an exported picture needs of the browser: the fonts as text, and pixels from SVG.
import { saveAs } from './download.ts';

/** Twice the screen's, which is sharp on a slide. */
const PIXELS_PER_UNIT = 2;
/** Safari's canvas has no more. */
const MOST_PIXELS = 16_000_000;
const LONGEST_SIDE = 16_000;
const FONT_WAIT_MS = 150;

function dataUrl(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error('it could not be read'));
    reader.readAsDataURL(blob);
  });
}

/** The page's own font faces, as CSS that holds their bytes. */
export async function fontFaces(withSymbols: boolean): Promise<string> {
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const faces = rules.filter((rule) => rule instanceof CSSFontFaceRule);
  const embedded = async ({ cssText, parentStyleSheet }: CSSRule): Promise<string> => {
    const [written = '', path = ''] = /url\("?([^")]+)"?\)/.exec(cssText) ?? [];
    const response = await fetch(new URL(path, parentStyleSheet?.href ?? location.href));
    if (!response.ok) return '';
    return cssText.replace(written, `url(${await dataUrl(await response.blob())})`);
  };
  const wanted = faces.filter(({ cssText }) => withSymbols || !cssText.includes('Plan Symbols'));
  return (await Promise.all(wanted.map(embedded))).join('\n');
}

export async function savePng(name: string, svg: string): Promise<void> {
  const image = new Image();
  image.src = await dataUrl(new Blob([svg], { type: 'image/svg+xml' }));
  await image.decode();
  const { width, height } = image;
  const scale = Math.min(
    PIXELS_PER_UNIT,
    Math.sqrt(MOST_PIXELS / (width * height)),
    LONGEST_SIDE / Math.max(width, height),
  );
  const canvas = Object.assign(document.createElement('canvas'), {
    width: width * scale,
    height: height * scale,
  });
  const draw = (): void => canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  // An image begins to load some of its fonts when it is first drawn, and tells nobody when they are there.
  draw();
  await new Promise((resolve) => setTimeout(resolve, FONT_WAIT_MS));
  draw();
  const png = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!png) throw new Error('it is too large for this browser');
  saveAs(png, name);
}
