// QuickJS has no TextEncoder, and a loop over a megabyte would use up a gate's time. These stay in native code.

/* eslint-disable @typescript-eslint/no-deprecated -- `escape` and `unescape` are what maps bytes to characters. */

declare function atob(base64: string): string;
declare function btoa(binary: string): string;
const Bytes = Uint8Array as unknown as { fromBase64(base64: string): Uint8Array };

/** A run of well-formed UTF-8, or else one stray byte. */
const RUN =
  /((?:[^\x80-\xff]+|[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf]){1,256})|[^]/g;

export const encode = (text: string): Uint8Array => Bytes.fromBase64(btoa(unescape(encodeURIComponent(text))));

/** Each byte that is no UTF-8 becomes U+FFFD. */
export function decode(bytes: Uint8Array): string {
  const binary = atob((bytes as unknown as { toBase64(): string }).toBase64());
  return binary.replace(RUN, (_, run?: string) => (run ? decodeURIComponent(escape(run)) : "\ufffd"));
}
