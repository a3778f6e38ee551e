// Checks what the decoders answer, since their input may have taken them over.

import type * as wit from "./wit.js";

/** Far above a message that lists twenty long paths. */
const MAX_TEXT_CHARS = 1 << 20;
/** Enough base64 to hold the header of any picture that has no metadata. */
const HEADER_CHARS = 4096;
const PASSED_TYPES = ["image/png", "image/jpeg", "image/webp", "image/gif"];
const PATH_FAULTS: wit.Fault["tag"][] = [
  "not-found",
  "outside-roots",
  "is-directory",
  "not-a-file",
  "invalid-path",
  "unreadable",
];

function ensure(holds: unknown, complaint: string): asserts holds {
  if (!holds) throw new Error(complaint);
}

export function checkError(error: wit.Error): void {
  ensure(
    !PATH_FAULTS.includes(error.kind.tag),
    "the decoders speak of paths, which they never see",
  );
  checkText(error.message);
}

export function checkView(view: wit.View, options: wit.Options = {}): void {
  const isGuarded = options.purpose === "guard";
  checkText(view.text);
  ensure(/^[a-z0-9-]{1,16}$/i.test(view.source.format), "the format's name is not a short word");
  ensure(!view.unchanged || (isGuarded && view.pictures.length === 1), "a view has no data");
  const allowed = options.budget?.pictures ?? Number.POSITIVE_INFINITY;
  ensure(view.pictures.length <= allowed, "there are too many pictures");
  for (const picture of view.pictures) {
    checkText(picture.label);
    const page = picture.page ?? 1;
    ensure(page >= 1 && page <= view.source.pages, "a picture's page is not in the source");
    if (view.unchanged) {
      ensure(PASSED_TYPES.includes(picture.mime) && !picture.data, "an unchanged image is false");
    } else {
      checkData(picture);
      checkPlace(picture, view);
    }
  }
}

function checkText(text: string): void {
  ensure(text.length <= MAX_TEXT_CHARS, "the text is too long");
  ensure(!/[^\P{Cc}\n]/u.test(text), "the text holds a control character");
}

function checkData({ data, mime, width, height }: wit.Picture): void {
  ensure(isBase64(data), "a picture is not base64");
  const found = header(data.slice(0, HEADER_CHARS)) ?? header(data);
  ensure(found, "a picture is neither PNG nor JPEG");
  ensure(found.mime === mime, "a picture's media type is false");
  ensure(found.width === width && found.height === height, "a picture's size is false");
}

function isBase64(data: string): boolean {
  // V8 matches `\w` by a table, ten times as fast as ranges.
  const end = data.search(/[^\w+/]/);
  const padding = end < 0 ? "" : data.slice(end);
  return data.length % 4 === 0 && ["", "=", "=="].includes(padding) && !data.includes("_");
}

function checkPlace({ content, region, page, width, height }: wit.Picture, view: wit.View): void {
  const fits = (start: number, length: number, limit: number) =>
    length > 0 && start + length <= limit;
  ensure(
    fits(0, content.width, width) && fits(0, content.height, height),
    "a picture's content is not inside it",
  );
  // The pages of a range may differ in size, and `source` describes the first.
  ensure(
    page !== view.pictures[0]?.page ||
      (fits(region.x, region.width, view.source.width) &&
        fits(region.y, region.height, view.source.height)),
    "a picture's region is not inside the source",
  );
}

function header(base64: string): ({ mime: string } & wit.Size) | undefined {
  const bytes = atob(base64);
  const short = (at: number) => bytes.charCodeAt(at) * 256 + bytes.charCodeAt(at + 1);
  const long = (at: number) => short(at) * 65536 + short(at + 2);
  if (bytes.startsWith("\x89PNG\r\n\x1a\n")) {
    return { mime: "image/png", width: long(16), height: long(20) };
  }
  if (!bytes.startsWith("\xff\xd8")) return undefined;
  for (let at = 2; bytes[at] === "\xff" && at + 9 <= bytes.length;) {
    const marker = bytes.charCodeAt(at + 1);
    if (marker >= 0xc0 && marker <= 0xc2) {
      return { mime: "image/jpeg", width: short(at + 7), height: short(at + 5) };
    }
    // A marker may be padded with more 0xFF.
    at += marker === 0xff ? 1 : 2 + short(at + 2);
  }
  return undefined;
}
