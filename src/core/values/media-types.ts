const UNKNOWN_TYPE = "application/octet-stream";
export const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+/;

/** The files that models can read, by their first bytes as Latin-1. */
const SIGNATURES = Object.entries({
  "image/png": /^\x89PNG\r\n/,
  "image/jpeg": /^\xff\xd8\xff.{3}(?:JFIF|Exif)|^\xff\xd8\xff\xdb\0/s,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "application/pdf": /^%PDF-/,
});

/** The media type of bytes that came with none. */
export function typeOfBytes(bytes: Buffer): string | undefined {
  const start = bytes.toString("latin1", 0, 12);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

export const typeOfFile = (stated: string, bytes: Buffer): string =>
  MEDIA_TYPE.test(stated) && stated !== UNKNOWN_TYPE ? stated : (typeOfBytes(bytes) ?? UNKNOWN_TYPE);
