/** A small real file for uploads. */
export interface Fixture {
  name: string;
  type: string;
  content: Uint8Array;
}

const text = (content: string) => new TextEncoder().encode(content);

/** One white pixel. */
export const PNG_BASE64 =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mP4DwABAQEAHLCMmQAAAABJRU5ErkJggg==";
const JPEG_BASE64 =
  "/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAP////////////////////////////////////////////////////////////////////////////" +
  "//////////wAALCAABAAEBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAAA//EABQQAQAAAAAAAAAAAAAAAAAAAAD/2gAIAQEAAD8AR//Z";
const PDF = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 72 72]>>endobj
trailer<</Root 1 0 R>>
%%EOF
`;

const PLAIN: Fixture = { name: "sample.txt", type: "text/plain", content: text("Sample text.\n") };
const FIXTURES: [RegExp, Fixture][] = [
  [/jpe?g/i, { name: "sample.jpg", type: "image/jpeg", content: Uint8Array.fromBase64(JPEG_BASE64) }],
  [/png|image|photo|picture|avatar|logo|icon/i, {
    name: "sample.png",
    type: "image/png",
    content: Uint8Array.fromBase64(PNG_BASE64),
  }],
  [/pdf/i, { name: "sample.pdf", type: "application/pdf", content: text(PDF) }],
  [/csv/i, { name: "sample.csv", type: "text/csv", content: text("name\nsample\n") }],
  [/json/i, { name: "sample.json", type: "application/json", content: text("{}\n") }],
];

/** `hint` is a media type, which then is the fixture's, or else a field's name. */
export function fixtureFor(hint: string): Fixture {
  const first = hint.split(",")[0]?.trim() ?? "";
  const fixture = FIXTURES.find(([pattern]) => pattern.test(first))?.[1] ?? PLAIN;
  return /^[\w.+-]+\/[\w.+-]+$/.test(first) ? { ...fixture, type: first } : fixture;
}
