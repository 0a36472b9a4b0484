// A phone's photo is many times larger than any model looks at, so it is made small before it is
// kept or sent. The size is the one that the terminal works at, so that the two agree.

const SMALL_BYTES = 2 ** 20;

/** What to keep for `file`: itself if it is small, or if this browser cannot decode it. */
export async function shrunk(file, { shorterSide, longerSide }) {
  let image;
  try {
    image = await createImageBitmap(file);
    const { width, height } = image;
    const scale = Math.min(1, shorterSide / Math.min(width, height), longerSide / Math.max(width, height));
    if (scale === 1 && file.size <= SMALL_BYTES) return file;
    if (await hasSixteenBits(file)) return file; // a canvas would round a scan down to black
    const canvas = drawn(image, Math.round(width * scale) || 1, Math.round(height * scale) || 1);
    // The server chooses a ground on which a transparent picture can be seen.
    return (await asFile(canvas, file.type === "image/jpeg" || isOpaque(canvas) ? "jpeg" : "png")) ?? file;
  } catch {
    return file; // HEIC, TIFF or a damaged file: the server reads it, or says what is wrong
  } finally {
    image?.close();
  }
}

export const asJpeg = (image, width, height) => asFile(drawn(image, width, height), "jpeg");

const asFile = (canvas, kind) => new Promise((resolve) => canvas.toBlob(resolve, `image/${kind}`, 0.95));

function drawn(image, width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(image, 0, 0, width, height);
  return canvas;
}

function isOpaque(canvas) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.every((value, at) => at % 4 !== 3 || value === 255);
}

async function hasSixteenBits(file) {
  const header = await file.slice(0, 25).arrayBuffer();
  return new TextDecoder().decode(header.slice(1, 4)) === "PNG" && new Uint8Array(header)[24] === 16;
}
